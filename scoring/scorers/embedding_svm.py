"""The kind `embedding-svm`: a frozen encoder's first layers, word features and fold SVRs."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Any, Self

import numpy as np

from scoring.encoders.cache import CachedEncoder
from scoring.encoders.source import EncoderSpec, pin_encoder
from scoring.errors import Refusal
from scoring.runtime import Progress, Runtime, part
from scoring.scorers.base import chunked
from scoring.scorers.features import Scaling, describe
from scoring.scorers.pieces import Piece, PieceModel, whole_piece
from scoring.scorers.settings import Settings
from scoring.training.examples import TrainingSet
from scoring.training.options import Options
from scoring.training.svr import FoldSvr, fit_folds
from scoring.weights import read_weights, write_weights

ENCODER = EncoderSpec(
    id="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    digest="407c848fd5bb7b395601ff230a9215391f1d81eb855fed5469af8c0c35a2e365",
    layers=5,
)
_ENCODER_DEPTH = 12
MOST_EXAMPLES = 20_000
"""The exact kernel takes memory by the square of their number: about 5 GB here."""


@dataclass(frozen=True)
class SvmHead:
    spec: EncoderSpec
    encoder: CachedEncoder
    scaling: Scaling
    svr: FoldSvr

    @classmethod
    def fit(
        cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress
    ) -> tuple[Self, np.ndarray]:
        if len(data.readings) > MOST_EXAMPLES:
            raise Refusal(
                f"embedding-svm trains on at most {MOST_EXAMPLES:,} texts, and there are "
                f"{len(data.readings):,}. Import a part of them as a dataset of its own."
            )
        spec = _encoder_spec(options)
        encoder = CachedEncoder(spec, runtime)
        pieces = [whole_piece(reading) for reading in data.readings]
        described = []
        for chunk in chunked(pieces, attrgetter("text")):
            described.append(describe(chunk, encoder))
            progress(0.8 * sum(len(words) for _, words in described) / len(pieces))
        vectors, words = map(np.concatenate, zip(*described, strict=True))
        scaling = Scaling.fit(vectors, words)
        # Support vectors are stored in half precision, so the fit sees them that way too.
        features = scaling(vectors, words).astype(np.float16).astype(np.float32)
        svr, out_of_fold = fit_folds(
            features, data.languages, data.labels, data.folds, part(progress, 0.8, 1)
        )
        return cls(spec, encoder, scaling, svr), out_of_fold

    def predict(self, pieces: Sequence[Piece]) -> np.ndarray:
        features = self.scaling(*describe(pieces, self.encoder))
        return self.svr.predict(features, [piece.language for piece in pieces])

    def save(self, folder: Path) -> dict[str, Any]:
        languages, positions = np.unique(self.svr.languages, return_inverse=True)
        weights = {
            "centre": self.scaling.centre,
            "factor": self.scaling.factor,
            "support": self.svr.support.astype(np.float16),
            "support_languages": positions.astype(np.uint8),
            "coefficients": self.svr.coefficients,
        }
        write_weights(folder / "head.safetensors", weights)
        return {
            "encoder": asdict(self.spec),
            "backend": self.encoder.backend,
            "support_languages": languages.tolist(),
            "svr": {name: getattr(self.svr, name) for name in ("intercept", "gamma", "between_languages")},
        }

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], runtime: Runtime) -> Self:
        weights = read_weights(folder / "head.safetensors")
        spec = EncoderSpec(**manifest["encoder"])
        languages = list(manifest["languages" if manifest["format"] == 1 else "support_languages"])
        svr = FoldSvr(
            support=weights["support"].astype(np.float32),
            languages=np.array(languages)[weights["support_languages"]],
            coefficients=weights["coefficients"],
            **manifest["svr"],
        )
        return cls(spec, CachedEncoder(spec, runtime), Scaling(weights["centre"], weights["factor"]), svr)


class EmbeddingSvm(PieceModel):
    head_class = SvmHead


def _encoder_spec(options: Options) -> EncoderSpec:
    """The default is pinned, so training needs no network once `fast` has been prepared."""
    layers = options.read(Settings).layers or ENCODER.layers
    if not options.encoder or options.encoder == ENCODER.id:
        return replace(ENCODER, layers=min(layers, _ENCODER_DEPTH))
    return pin_encoder(options.encoder, layers)
