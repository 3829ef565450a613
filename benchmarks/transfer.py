"""The usual `blend` on unseen English domains, or from English to the other languages.

It is trained on ReadMe++, and on a sample of CEFR-SP as large as ReadMe++'s English train and val files.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks import corpora
from benchmarks.harness import Home, scratch_home
from readscale.cli.output import print_table

KIND = "blend"
SOURCES = ("readme", "cefr-sp")

# The paper's Pearson r for each source. Its models give whole levels, so ours must win in whole levels.
DOMAINS = {
    "Wikipedia, Research and Innovation": (0.611, 0.439),
    "Letters, Social Media, Entertainment, Guides": (0.761, 0.649),
    "Research and Innovation, Finance, Statements, Entertainment, Dialogue, News Articles": (0.780, 0.517),
    "Policies, Captions, Statements, Research and Innovation, User Reviews, Legal, Social Media, Poetry": (
        0.828,
        0.690,
    ),
}
LANGUAGES = {"ar": (0.606, 0.071), "hi": (0.702, 0.267), "fr": (0.768, -0.026), "ru": (0.760, 0.173)}
HEADER = [
    "trained on",
    "texts",
    "tested",
    "r",
    "whole levels",
    "95% interval",
    "paper",
    "beaten",
    "length",
    "on",
]


@click.command(help=__doc__)
@corpora.data_option
@click.argument("table", type=click.Choice(["domains", "languages"]))
def main(data: Path, table: str) -> None:
    if table == "domains":
        files, published = "readme_en_*.xlsx", DOMAINS
        plan = [word for names in DOMAINS for word in ("--hold-out", names)]
    else:
        files, published, plan = "readme_*.xlsx", LANGUAGES, ["--source", "en"]
    rows = []
    with scratch_home() as home:
        home.run("import", *sorted(data.glob(f"readme/{files}")), "--dataset", "readme")
        import_sample(home, data)
        for at, source in enumerate(SOURCES):
            study = ["study", table, KIND, *plan, "--dataset", "readme", "--train-on", source]
            found = {row["target"]: row for row in json.loads(home.run(*study, "--format", "json"))["rows"]}
            rows += [[source, *cells(found[target], paper[at])] for target, paper in published.items()]
    print_table(HEADER, rows)


def import_sample(home: Home, data: Path) -> None:
    size = sum(len(corpora.readme(data, split, "en")) for split in ("train", "val"))
    sample = random.Random(0).sample(corpora.cefr_sp(data, "*"), size)
    file = home.path / "sample.jsonl"
    file.write_text("".join(f"{json.dumps({'text': each.text, 'label': each.label})}\n" for each in sample))
    home.run("import", file, "--dataset", "cefr-sp", "--lang", "en")


def cells(row: dict[str, Any], paper: float) -> Iterator[object]:
    figures = row["figures"]
    yield from (
        row["training_texts"],
        figures["n"],
        f"{figures['pearson']:.3f}",
        f"{figures['pearson_levels']:.3f}",
    )
    yield " to ".join(f"{end:.3f}" for end in figures["intervals"]["pearson_levels"])
    yield from (f"{paper:.3f}", "yes" if figures["pearson_levels"] > paper else "NO")
    yield from (f"{row['baseline']['pearson']:.3f}", row["target"])


if __name__ == "__main__":
    main()
