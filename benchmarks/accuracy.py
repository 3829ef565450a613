"""Measure a starter on ReadMe++'s test files, and on the labelled documents that did not calibrate it."""

import json
import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

import readscale
from benchmarks import corpora
from benchmarks.harness import scratch_home
from readscale.cli.output import print_table
from scoring.catalog import STARTERS, kind_class
from scoring.encoders.source import EncoderSpec, find_encoder
from scoring.encoders.torch_encoder import TorchEncoder
from scoring.evaluation.metrics import measure
from scoring.levels import LEVELS
from scoring.manifest import read_manifest
from scoring.runtime import Runtime
from scoring.text.reading import read

TARGETS = {"fast": (0.855, 0.834), "accurate": (0.875, 0.85)}
"""The mean r over the languages, before and after rounding to levels."""


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(TARGETS)))
@corpora.data_option
def main(name: str, data: Path) -> None:
    rows = [*sentence_figures(name, data), *document_figures(name, data), *backend_gap(name, data)]
    print_table(["measure", "result", "target"], rows)


def sentence_figures(name: str, data: Path) -> list[list[str]]:
    with scratch_home() as home:
        home.run("import", *sorted(data.glob("readme/*_test.xlsx")), "--dataset", "readme")
        for model in ("length", name):
            click.echo(f"{model}\n{home.run('evaluate', model, '--dataset', 'readme')}")
        report = json.loads(home.run("evaluate", name, "--dataset", "readme", "--format", "json"))
    mean = report["mean_of_languages"]
    return [
        ["sentences: mean r", f"{mean['pearson']:.4f}", f"at least {TARGETS[name][0]}"],
        ["sentences: mean r, whole levels", f"{mean['pearson_levels']:.4f}", f"at least {TARGETS[name][1]}"],
        ["sentences: in the interval", f"{report['overall']['interval_coverage']:.1%}", "76% to 84%"],
    ]


def document_figures(name: str, data: Path) -> list[list[str]]:
    documents = corpora.documents(data, for_calibration=False)
    results = readscale.score([each.text for each in documents], name)
    labels = np.array([each.label for each in documents])
    scores = np.array([result["score"] for result in results])
    low, high = np.array([result["interval"] for result in results]).T
    repeated = readscale.score(["\n\n".join([each.text] * 5) for each in documents[::20]], name)
    moves = np.abs(scores[::20] - [result["score"] for result in repeated])
    metrics = measure(labels, scores, levels=True)
    targets = {"A1": "at most 1.7", "C2": "at least 5.2"}
    return [
        [f"{len(documents)} documents: r", f"{metrics['pearson']:.3f}", "at least 0.91"],
        ["documents: within one level", f"{metrics['within_one']:.1%}", "at least 95%"],
        ["documents: in the interval", f"{np.mean((low <= labels) & (labels <= high)):.1%}", ""],
        *(
            [
                f"documents: mean score of {level_name}",
                f"{scores[labels == level].mean():.2f}",
                targets.get(level_name, ""),
            ]
            for level, level_name in enumerate(LEVELS, 1)
        ),
        ["documents: largest move when repeated five times", f"{moves.max():.2f}", "at most 0.25"],
    ]


def backend_gap(name: str, data: Path) -> list[list[str]]:
    """The same head on the torch encoder, which is what a GPU runs."""
    runtime = replace(Runtime.from_variables(os.environ), device="cpu")
    load = partial(kind_class(read_manifest(STARTERS / name)["kind"]).load, STARTERS / name, runtime)
    quantised = load()
    with patch("scoring.encoders.cache.open_encoder", in_torch):
        exact = load()
    readings = [read(each.text, each.language) for each in corpora.readme(data, "val")[::8]]
    scores = [[each.score for each in model.predict(readings)] for model in (quantised, exact)]
    gaps = np.abs(np.subtract(*scores))
    return [
        [
            "int8 against fp32",
            f"mean {gaps.mean():.3f}, largest {gaps.max():.2f}",
            "mean under 0.05",
        ]
    ]


def in_torch(spec: EncoderSpec, runtime: Runtime) -> TorchEncoder:
    return TorchEncoder(find_encoder(spec, runtime), spec, "cpu")


if __name__ == "__main__":
    main()
