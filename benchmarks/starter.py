"""Train a starter again with the project's own commands, and put it into the checkout."""

import json
import shutil
from pathlib import Path

import click

from benchmarks import corpora
from benchmarks.harness import Home, scratch_home
from scoring.blending.settings import FOR_SENTENCES
from scoring.catalog import STARTERS
from scoring.encoders import student

_README = ["--dataset", "readme", "--documents", "documents"]
RECIPES = {
    "fast": ["embedding-svm", *_README, "--encoder", str(STARTERS / "fast" / student.FILE)],
    "accurate": ["blend", *_README, "--members", FOR_SENTENCES.replace("12 pooled=4", "8 pooled=2")],
    "passage": ["blend", "--dataset", "clear"],
}


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(RECIPES)))
@corpora.data_option
def main(name: str, data: Path) -> None:
    with scratch_home() as home:
        # The test files are imported so that training can leave out their twins in the other splits.
        (import_clear if "clear" in RECIPES[name] else import_readme)(home, data)
        click.echo(home.run("train", *RECIPES[name], "--name", "starter"))
        [version] = (home.path / "models").iterdir()
        shutil.copytree(version, STARTERS / name, dirs_exist_ok=True)


def import_readme(home: Home, data: Path) -> None:
    calibration = home.path / "documents.jsonl"
    rows = (
        {"text": each.text, "label": each.label} for each in corpora.documents(data, for_calibration=True)
    )
    calibration.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    home.run("import", *sorted(data.glob("readme/*.xlsx")), "--dataset", "readme")
    home.run("import", calibration, "--dataset", "documents", "--lang", "en")


def import_clear(home: Home, data: Path) -> None:
    home.run(
        "import",
        *(data / "clear" / f"clear_{split}.csv" for split in ("train", "test")),
        "--dataset",
        "clear",
    )


if __name__ == "__main__":
    main()
