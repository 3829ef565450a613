"""A fine-tuning run's folder in the cache, from which the same run resumes."""

import hashlib
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from safetensors.torch import load_file, save

from scoring.encoders.windows import Window
from scoring.errors import Refusal
from scoring.finetuning.layers import Trunk
from scoring.runtime import Progress, Runtime

_KEPT_SECONDS = 7 * 24 * 3600
_BLOCK = 64

Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Workspace:
    folder: Path

    def read(self, name: str) -> Tensors | None:
        """The tensors are mapped, so that a large set need not fit in memory."""
        path = self.folder / f"{name}.safetensors"
        return load_file(path) if path.exists() else None

    def write(self, name: str, tensors: Tensors) -> None:
        """A kill leaves the earlier file or the new one, never half of one."""
        scratch = self.folder / "unfinished"
        with scratch.open("wb") as file:
            file.write(save({key: each.detach().cpu().contiguous() for key, each in tensors.items()}))
            os.fsync(file.fileno())
        scratch.replace(self.folder / f"{name}.safetensors")

    def discard(self, name: str) -> None:
        (self.folder / f"{name}.safetensors").unlink(missing_ok=True)

    def trunk_rows(self, trunk: Trunk, windows: Sequence[Window], progress: Progress) -> list[torch.Tensor]:
        """What the trunk makes of each window, worked out only once."""
        rows: list[torch.Tensor] = []
        for start in range(0, len(windows), _BLOCK):
            block, name = windows[start : start + _BLOCK], f"trunk-{start}"
            while (kept := self.read(name)) is None:
                self.write(name, {"rows": torch.cat(trunk(block))})
            rows += kept["rows"].split([len(window) for window in block])
            progress(len(rows) / len(windows))
        return rows


@contextmanager
def open_workspace(identity: object, runtime: Runtime, progress: Progress) -> Iterator[Workspace]:
    """The last finished run is kept too, so that `roberta-svm` after `finetune` tunes nothing again."""
    runs = runtime.cache / "finetuning"
    folder = runs / hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]
    try:
        runs.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _locked(folder, progress):
            folder.mkdir(exist_ok=True)
            for other in runs.glob("*/"):
                if other != folder:
                    _discard_if_spent(other)
            yield Workspace(folder)
            (folder / "finished").touch()
    except OSError as error:
        raise Refusal(
            f"Cannot keep checkpoints in {runs}: {error.strerror}. "
            "Free some space, or set READSCALE_CACHE to another folder, and train again to resume."
        ) from None


@contextmanager
def _locked(folder: Path, progress: Progress) -> Iterator[None]:
    """Wait for a process that is on the same run, but stay cancellable."""
    lock = FileLock(f"{folder}.lock", timeout=1)
    while not lock.is_locked:
        progress(0)
        with suppress(Timeout):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _discard_if_spent(folder: Path) -> None:
    with suppress(Timeout, FileNotFoundError), FileLock(f"{folder}.lock", timeout=0):
        if (folder / "finished").exists() or time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(folder)
