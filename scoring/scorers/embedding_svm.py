"""The kind `embedding-svm`: a frozen encoder's first layers, word features and fold SVRs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from scoring.encoders.cache import CachedEncoder
from scoring.encoders.source import EncoderSpec, pin_encoder
from scoring.encoders.student import StudentSpec, load_spec, pin_student, save_spec
from scoring.errors import Refusal
from scoring.manifest import read_manifest
from scoring.runtime import Progress, Runtime, part
from scoring.scorers.correction import Corrected
from scoring.scorers.features import Scaling, describe, describe_all
from scoring.scorers.pieces import Piece, PieceModel, whole_piece
from scoring.scorers.settings import Settings
from scoring.training.examples import CORRECTING, TrainingSet
from scoring.training.options import Options
from scoring.training.svr import FoldSvr, fit_folds, to_bytes
from scoring.weights import read_weights, write_weights

ENCODER = EncoderSpec(
    id="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    digest="407c848fd5bb7b395601ff230a9215391f1d81eb855fed5469af8c0c35a2e365",
    layers=5,
)
_ENCODER_DEPTH = 12


@dataclass(frozen=True)
class SvmHead:
    encoder: CachedEncoder
    scaling: Scaling
    svr: FoldSvr

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        encoder = CachedEncoder(encoder_spec(options), runtime)
        pieces = [whole_piece(reading) for reading in data.readings]
        described = describe_all(pieces, encoder, part(progress, 0, 0.7))
        scaling = Scaling.fit(*described)
        svr, out_of_fold = fit_folds(
            scaling(*described),
            data.languages,
            data.labels,
            data.folds,
            part(progress, 0.7, 1),
            weights=data.weights,
            most_support=options.read(Settings).support,
            seed=options.seed,
        )
        return cls(encoder, scaling, svr), out_of_fold

    def predict(self, pieces: Sequence[Piece]) -> np.ndarray:
        features = self.scaling(*describe(pieces, self.encoder))
        return self.svr.predict(features, [piece.language for piece in pieces])

    def save(self, folder: Path) -> dict[str, Any]:
        languages, positions = np.unique(self.svr.languages, return_inverse=True)
        support, steps = to_bytes(self.svr.support)
        weights = {
            "centre": self.scaling.centre,
            "factor": self.scaling.factor,
            "support": support,
            "support_steps": steps,
            "support_languages": positions.astype(np.uint8),
            "coefficients": self.svr.coefficients,
        }
        write_weights(folder / "head.safetensors", weights)
        return {
            "encoder": save_spec(self.encoder.spec, folder),
            "backend": self.encoder.backend,
            "support_languages": languages.tolist(),
            "svr": {name: getattr(self.svr, name) for name in ("intercept", "gamma", "between_languages")},
        }

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], runtime: Runtime) -> Self:
        weights = read_weights(folder / "head.safetensors")
        spec = load_spec(manifest["encoder"], folder)
        languages = list(manifest["languages" if manifest["format"] == 1 else "support_languages"])
        svr = FoldSvr(
            # Format 1 has half precision, and no steps.
            support=weights["support"].astype(np.float32) * weights.get("support_steps", 1),
            languages=np.array(languages)[weights["support_languages"]],
            coefficients=weights["coefficients"],
            **manifest["svr"],
        )
        return cls(CachedEncoder(spec, runtime), Scaling(weights["centre"], weights["factor"]), svr)


class EmbeddingSvm(PieceModel):
    head_class = SvmHead

    @classmethod
    def load(cls, folder: Path, runtime: Runtime) -> Any:
        corrects = "base" in read_manifest(folder)
        return Corrected.load(folder, runtime) if corrects else super().load(folder, runtime)


def encoder_spec(options: Options, usual: EncoderSpec = ENCODER) -> EncoderSpec:
    """The default is pinned, so training needs no network once `fast` has been used."""
    settings = options.read(Settings)
    shaped = settings.layers or settings.pooled > 1 or settings.whole
    if not (options.encoder or shaped):
        return usual
    if options.encoder and options.encoder.endswith(".safetensors"):
        if shaped:
            raise Refusal("A student is used as it was trained. Drop layers, pooled and whole.")
        return pin_student(Path(options.encoder))
    if isinstance(usual, StudentSpec):
        usual = ENCODER
    encoder, layers = options.encoder or usual.id, settings.layers or usual.layers
    spec = (
        replace(ENCODER, layers=min(layers, _ENCODER_DEPTH))
        if encoder == ENCODER.id
        else pin_encoder(encoder, layers)
    )
    return replace(spec, pooled=min(settings.pooled, spec.layers), whole=settings.whole)


def usual_encoder(folder: Path | None) -> EncoderSpec:
    """The encoder that costs least beside this model: its own or a member's, if that is of this kind."""
    manifest = read_manifest(folder) if folder else {}
    own = [each for each in manifest.get("members", [manifest]) if each.get("kind") == CORRECTING]
    return load_spec(own[0]["encoder"], folder) if folder and own else ENCODER
