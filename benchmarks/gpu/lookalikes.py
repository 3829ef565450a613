"""Models with the shapes and tokenizers of the real ones, but random weights. They show speed and parity."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download

from scoring.catalog import STARTERS, open_folder
from scoring.encoders.source import FILES, pin_encoder
from scoring.encoders.student import FILE, pin_student, write_student
from scoring.runtime import Runtime
from scoring.scorers.base import Scorer
from scoring.training.examples import Example
from scoring.training.options import Options
from scoring.training.train import train_model


@dataclass(frozen=True)
class Workshop:
    folder: Path
    runtime: Runtime

    def encoder(self, name: str, loader: Any = transformers.AutoModel) -> Path:
        """Only the shape and the tokenizer are downloaded."""
        folder = self.folder / name
        if not folder.exists():
            folder.mkdir(parents=True)
            for file in FILES[:2]:
                shutil.copyfile(hf_hub_download(name, file), folder / file)
            torch.manual_seed(0)
            with torch.device(self.runtime.device):
                loader.from_config(transformers.AutoConfig.from_pretrained(folder)).save_pretrained(folder)
        return folder

    def student(self) -> Path:
        """The layers of `fast`, over random token vectors."""
        real = pin_student(STARTERS / "fast" / FILE)
        source = pin_encoder(str(self.encoder(real.id)), real.layers)
        write_student(self.folder / FILE, replace(source, pooled=real.pooled, smoothed=False), real.weights())
        return self.folder / FILE

    def train(self, name: str, kind: str, examples: list[Example], **options: Any) -> str:
        (self.folder / name).mkdir()
        train_model(kind, examples, self.folder / name, Options(**options), self.runtime)
        return name

    def open(self, name: str, device: str) -> Scorer:
        return open_folder(self.folder / name, replace(self.runtime, device=device), name=name, version="1")
