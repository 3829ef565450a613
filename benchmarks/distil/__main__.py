"""Distil the encoder of `fast` from the MPNet member of `accurate`. It takes about an hour on one core."""

import os
import random
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import torch

from benchmarks import corpora
from benchmarks.distil import student, teacher, texts
from scoring.catalog import STARTERS
from scoring.encoders.network import load_network
from scoring.encoders.source import EncoderSpec, find_encoder
from scoring.encoders.student import FILE, write_student
from scoring.encoders.windows import WindowCutter
from scoring.manifest import read_manifest
from scoring.runtime import Runtime
from scoring.scorers.embedding_svm import ENCODER

SOURCE = replace(ENCODER, layers=3, pooled=3)
_LONGEST = 128
_HELD_OUT = 600


@click.command(help=__doc__)
@corpora.data_option
@click.option(
    "--work",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help=f"A folder for the teacher's answers, which a second run reuses, and for the {FILE}.",
)
@click.option("--epochs", default=4, show_default=True)
def main(data: Path, work: Path, epochs: int) -> None:
    torch.manual_seed(0)
    runtime, rng = Runtime.from_variables(os.environ), random.Random(0)
    folder = find_encoder(SOURCE, runtime)
    windows = [each for each in WindowCutter(folder)(texts.unlabelled(data))[0] if len(each) <= _LONGEST]
    answers = work / "targets.npy"
    if not answers.exists():
        work.mkdir(parents=True, exist_ok=True)
        spec = EncoderSpec(**read_manifest(STARTERS / "accurate")["members"][1]["encoder"])
        np.save(answers, teacher.token_targets(spec, windows, runtime))  # Both have XLM-R's tokens.
    lessons, learnt = student.Lessons(windows, np.load(answers)), range(_HELD_OUT, len(windows))
    held_out = list(lessons.tensors(lessons.batches(range(_HELD_OUT), rng)))
    network = load_network(folder, SOURCE)
    student.narrow(network, list(lessons.tensors(lessons.batches(learnt[:600], rng))))
    student.project(network, list(lessons.tensors(lessons.batches(learnt[:4000], rng))))
    click.echo(f"Before training, it misses {student.unexplained(network, held_out):.1%} of the variance.")
    batches = [batch for _ in range(epochs) for batch in lessons.batches(learnt, rng)]
    for step in student.train(network, lessons.tensors(batches), len(batches)):
        if step % 400 == 0 or step == len(batches):
            click.echo(f"Step {step} of {len(batches)}: {student.unexplained(network, held_out):.1%}")
            write_student(work / FILE, SOURCE, student.weights(network))


if __name__ == "__main__":
    main()
