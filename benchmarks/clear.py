"""The RoBERTa-SVM paper's table on CLEAR, and the starter `passage`. A stopped run resumes."""

import json
import os
import shutil
from pathlib import Path

import click
import numpy as np

import readscale
from benchmarks import corpora
from benchmarks.harness import Home, scratch_home, seconds
from benchmarks.starter import import_clear
from readscale.cli.output import print_table
from scoring.catalog import open_folder
from scoring.manifest import read_manifest
from scoring.runtime import Runtime
from scoring.scorers.base import Scorer
from scoring.scorers.pieces import whole_piece
from scoring.text.reading import read
from scoring.training.examples import Example

PAPER = {"finetune": (0.4612, 0.4512), "roberta-svm": (0.4638, 0.4516)}
TIMED = 30


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@corpora.data_option
@click.argument("settings", nargs=-1, type=click.UNPROCESSED)
def main(data: Path, settings: tuple[str, ...]) -> None:
    test = corpora.clear(data, "test")
    with scratch_home() as home:
        import_clear(home, data)
        folders = {kind: train(home, kind, settings) for kind in PAPER}
        print_table(["model", "RMSE", "paper"], [*fold_errors(folders, test), starter_error(test)])
        print_table(["model", "seconds a passage"], scoring_times(folders, test))


def train(home: Home, kind: str, settings: tuple[str, ...]) -> Path:
    click.echo(home.run("train", kind, "--dataset", "clear", "--name", kind, *settings))
    home.run("model", "export", kind, home.path / kind)
    return home.path / kind


def fold_errors(folders: dict[str, Path], test: list[Example]) -> list[list[str]]:
    """The second kind took over the towers of the first, so one pass serves both."""
    if len({(folder / "fold-0.safetensors").read_bytes() for folder in folders.values()}) > 1:
        raise click.ClickException("Another run came between the two. Start again.")
    heads = {kind: opened(folder).estimator.head for kind, folder in folders.items()}
    vectors = heads["finetune"].towers.by_fold([whole_piece(read(each.text, "en")).cased for each in test])
    rows = []
    for kind, head in heads.items():
        scores = head.fold_scores(vectors)
        single = np.mean([rmse(test, own) for own in scores.T])
        rows.append([f"{kind}, single (mean of the folds' errors)", f"{single:.4f}", str(PAPER[kind][0])])
        rows.append([f"{kind}, 5-fold", f"{rmse(test, scores.mean(axis=1)):.4f}", str(PAPER[kind][1])])
    return rows


def starter_error(test: list[Example]) -> list[str]:
    results = readscale.score([each.text for each in test], "passage", "en")
    return ["passage", f"{rmse(test, np.array([each['score'] for each in results])):.4f}", ""]


def scoring_times(folders: dict[str, Path], test: list[Example]) -> list[list[str]]:
    scorers = {}
    for kind, folder in folders.items():
        single = shutil.copytree(folder, f"{folder}-single", dirs_exist_ok=True)
        Path(single, "manifest.json").write_text(json.dumps(read_manifest(folder) | {"towers": 1}))
        scorers |= {f"{kind}, single": opened(Path(single)), f"{kind}, 5-fold": opened(folder)}
    scorers["passage"] = readscale.library.open_model("passage")
    texts = [each.text for each in test[:: len(test) // TIMED]][:TIMED]
    for scorer in scorers.values():
        scorer.score([test[1].text])
    return [[name, f"{seconds(scorer.score, texts) / len(texts):.3f}"] for name, scorer in scorers.items()]


def opened(folder: Path) -> Scorer:
    return open_folder(folder, Runtime.from_variables(os.environ), name=folder.name, version="1")


def rmse(examples: list[Example], scores: np.ndarray) -> float:
    return float(np.sqrt(np.mean((scores - [each.label for each in examples]) ** 2)))


if __name__ == "__main__":
    main()
