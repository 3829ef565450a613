"""Keeping an encoder's ONNX form in the cache."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from scoring.encoders.source import EncoderSpec, find_encoder
from scoring.encoders.student import StudentSpec, save_spec
from scoring.errors import Refusal
from scoring.runtime import Runtime

FORMAT = 1
"""Raise it when the export changes, and every encoder is prepared anew."""

STEPS = 4


def prepare(spec: EncoderSpec, runtime: Runtime) -> Path:
    """The folder of a prepared encoder. Once it exists, neither the network nor torch is needed."""
    variant = f"-{spec.pooled}-pooled" * (spec.pooled > 1) + "-smoothed" * spec.smoothed
    variant += f"-student-{spec.student[:16]}" if isinstance(spec, StudentSpec) else ""
    name = f"{spec.digest[:16]}-{spec.layers}-layers{variant}"
    return keep(name, lambda target: _export(spec, find_encoder(spec, runtime), target), runtime)


def keep(name: str, make: Callable[[Path], None], runtime: Runtime) -> Path:
    """A folder in the cache, which `make` creates once, whole or not at all."""
    folder = runtime.cache / "encoders" / f"{name}-v{FORMAT}"
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.is_dir():
                make(Path(scratch) / "encoder")
                (Path(scratch) / "encoder").rename(folder)
    except OSError as error:
        raise Refusal(
            f"Cannot keep the encoder in {runtime.cache}: {error.strerror}. "
            "Set READSCALE_CACHE to a writable folder."
        ) from None
    return folder


def _export(spec: EncoderSpec, source: Path, target: Path) -> None:
    """Export in a process of its own, which takes torch and its memory away with it."""
    from tqdm import tqdm

    command = [
        sys.executable,
        "-P",
        "-m",
        "scoring.encoders.export",
        source,
        target,
        json.dumps(save_spec(spec, target.parent)),
    ]
    log = target.with_name("log")
    shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process,  # type: ignore[arg-type]
    ):
        for _ in tqdm(process.stdout, "Preparing the encoder (once)", STEPS, bar_format=shape):
            pass
    if process.returncode:
        raised = re.search(r"^[\w.]+Error\b.*", log.read_text(errors="replace"), re.MULTILINE)
        cause = raised[0] if raised else f"exit code {process.returncode}"
        raise Refusal(
            f"Cannot prepare the encoder {spec.id}: {cause}\n"
            "It must be a BERT-like text encoder, and preparing it needs free disk space and 2 GB of memory."
        )
