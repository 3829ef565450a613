"""The tuned towers of all folds on their trunk, as one encoder."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from scoring.encoders.backends import choose_device
from scoring.encoders.base import Encoder, join_windows
from scoring.encoders.memory import BACKENDS
from scoring.encoders.source import EncoderSpec, find_encoder, pin_encoder
from scoring.encoders.windows import Window
from scoring.finetuning.layers import Tower, Trunk
from scoring.finetuning.settings import Recipe, Settings
from scoring.finetuning.tuning import Lessons, Tuner
from scoring.finetuning.workspace import Tensors, Workspace, open_workspace
from scoring.pacing import check_in
from scoring.runtime import Progress, Runtime, part
from scoring.scorers.pieces import are_passages, whole_piece
from scoring.training.examples import TrainingSet
from scoring.training.options import Options
from scoring.weights import read_weights, write_weights

ENGLISH_ENCODER = "FacebookAI/roberta-base"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"
_WINDOWS_AT_ONCE = {"cpu": 8, "cuda": 256}


class Tuned(NamedTuple):
    towers: Towers
    heads: np.ndarray
    """For each fold, a coefficient for each dimension and then a constant."""
    vectors: np.ndarray
    """By text, fold and dimension."""


class Towers(Encoder):
    """A text's vector has each fold's in turn."""

    def __init__(self, spec: EncoderSpec, recipe: Recipe, runtime: Runtime) -> None:
        folder, device = find_encoder(spec, runtime), choose_device(runtime)
        super().__init__(folder)
        torch.set_num_threads(runtime.cores)
        self.spec, self.recipe, self._device = spec, recipe, device
        self.backend = BACKENDS[device]
        self._trunk = Trunk(folder, recipe.frozen, device)
        self._untuned = Tower(folder, spec.layers, recipe, device)
        self._folds: list[Tensors] = []
        self._towers: list[Tower] = []

    @classmethod
    def tune(cls, data: TrainingSet, options: Options, runtime: Runtime, progress: Progress) -> Tuned:
        settings = options.read(Settings)
        default = ENGLISH_ENCODER if set(data.languages) == {"en"} else MULTILINGUAL_ENCODER
        spec = pin_encoder(options.encoder or default, settings.layers)
        towers = cls(
            spec, settings.recipe(spec.layers, choose_device(runtime), are_passages(data.readings)), runtime
        )
        windows, starts = towers._cut([whole_piece(reading).cased for reading in data.readings])
        facts = [each.tolist() for each in (data.labels, data.weights, data.folds)]
        identity = (spec.digest, spec.layers, towers.recipe, towers.backend, options.seed, windows, facts)
        count, shared = data.folds.max() + 1, _trunk_share(towers.recipe, spec.layers, data.folds.max())
        with open_workspace(identity, runtime, progress) as workspace:
            rows = workspace.trunk_rows(towers._trunk, windows, part(progress, 0, shared))
            by_text = [rows[start:end] for start, end in pairwise([*starts, len(rows)])]
            results = []
            for fold, (begin, end) in enumerate(pairwise(np.linspace(shared, 1, count + 1).tolist())):
                while (result := workspace.read(f"fold-{fold}")) is None:
                    seen = np.flatnonzero(data.folds != fold)
                    lessons = Lessons(
                        [by_text[index] for index in seen], data.labels[seen], data.weights[seen]
                    )
                    towers._tune_fold(
                        fold, lessons, rows, options.seed, workspace, part(progress, begin, end)
                    )
                results.append(result)
        heads = np.stack([result.pop("head") for result in results])
        means = np.hstack([result.pop("means") for result in results])
        towers._folds = results
        vectors = join_windows(means, [len(window) for window in windows], starts).vectors
        return Tuned(towers, heads, vectors.reshape(len(starts), count, -1))

    def _tune_fold(
        self,
        fold: int,
        lessons: Lessons,
        rows: Sequence[torch.Tensor],
        seed: int,
        workspace: Workspace,
        progress: Progress,
    ) -> None:
        """Leave the fold's weights in the workspace, with its vector for every window."""
        tower = self._untuned.fresh_copy()
        tower.draw_adapters([seed, fold])
        tuning = 1 - 1 / (1 + 2 * self.recipe.epochs)
        head = Tuner(tower, lessons, self.recipe, [seed, fold]).run(
            workspace, f"step-{fold}", part(progress, 0, tuning)
        )
        # Adapters are kept in half precision, so the vectors are those of the rounded weights.
        weights = {
            name: each.detach().half() if self.recipe.rank else each.detach()
            for name, each in tower.tuned().items()
        }
        tower.holding(weights)
        means, step = [], 8 * _WINDOWS_AT_ONCE[self._device]
        for start in range(0, len(rows), step):
            progress(tuning + (1 - tuning) * start / len(rows))
            means.append(tower.embed(rows[start : start + step]))
        workspace.write(f"fold-{fold}", {**weights, "head": head, "means": torch.cat(means)})
        workspace.discard(f"step-{fold}")

    def by_fold(self, texts: Sequence[str]) -> np.ndarray:
        """Vectors by text, fold and dimension."""
        return self.encode(texts).vectors.reshape(len(texts), len(self._folds), -1)

    def _means(self, windows: list[Window]) -> np.ndarray:
        if not self._towers:
            self._towers = [self._untuned.fresh_copy().holding(weights) for weights in self._folds]
        order, step = np.argsort([len(window) for window in windows]), _WINDOWS_AT_ONCE[self._device]
        means = []
        for start in range(0, len(windows), step):
            check_in()
            rows = self._trunk([windows[index] for index in order[start : start + step]])
            means.append(torch.hstack([tower.embed(rows) for tower in self._towers]))
        return torch.cat(means).numpy()[np.argsort(order)]

    def save(self, folder: Path) -> dict[str, Any]:
        for fold, weights in enumerate(self._folds):
            write_weights(
                folder / f"fold-{fold}.safetensors", {name: each.numpy() for name, each in weights.items()}
            )
        return {
            "encoder": asdict(self.spec),
            "recipe": asdict(self.recipe),
            "towers": len(self._folds),
            "backend": self.backend,
            "needs_torch": True,
        }

    @classmethod
    def load(cls, folder: Path, manifest: dict[str, Any], runtime: Runtime) -> Self:
        towers = cls(EncoderSpec(**manifest["encoder"]), Recipe(**manifest["recipe"]), runtime)
        for fold in range(manifest["towers"]):
            weights = read_weights(folder / f"fold-{fold}.safetensors")
            towers._folds.append({name: torch.from_numpy(each) for name, each in weights.items()})
        return towers


def _trunk_share(recipe: Recipe, depth: int, passes: int) -> float:
    """Of the whole run's work, for its progress. An epoch goes over each text in all folds but one."""
    tuning = (depth - recipe.frozen) / recipe.merge * (2.5 * recipe.epochs * passes + passes + 1)
    return recipe.frozen / (recipe.frozen + tuning)
