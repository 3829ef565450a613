"""Unseen English domains and English-to-other transfer, trained on ReadMe++ and on CEFR-SP."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks import corpora
from benchmarks.harness import Home, scratch_home
from readscale.cli.output import print_table

RECIPE = ("embedding-svm",)

# The paper's Pearson r, trained on ReadMe++ and on CEFR-SP.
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


@click.command(help=__doc__)
@corpora.data_option
@click.argument("table", type=click.Choice(["domains", "languages"]))
def main(data: Path, table: str) -> None:
    if table == "domains":
        files, published = "readme_en_*.xlsx", DOMAINS
        plan = [word for names in DOMAINS for word in ("--hold-out", names)]
    else:
        files, published, plan = "readme_*.xlsx", LANGUAGES, ["--source", "en"]
    with scratch_home() as home:
        home.run("import", *sorted(data.glob(f"readme/{files}")), "--dataset", "readme")
        home.run("import", *sorted(data.glob("cefr-sp/*.txt")), "--dataset", "cefr-sp", "--lang", "en")
        rows = [
            row
            for at, source in enumerate(["readme", "cefr-sp"])
            for row in compare(
                home, [table, *RECIPE, *plan], source, {key: r[at] for key, r in published.items()}
            )
        ]
    header = [
        "trained on",
        "texts",
        "tested",
        "r",
        "whole levels",
        "95% interval",
        "paper",
        "beaten",
        "length",
    ]
    print_table([*header, "tested on"], rows)


def compare(home: Home, study: Sequence[str], source: str, published: dict[str, float]) -> list[list[object]]:
    """The paper's models give whole levels, so that is the figure to beat them with."""
    found = json.loads(
        home.run("study", *study, "--dataset", "readme", "--train-on", source, "--format", "json")
    )
    by_target = {row["target"]: row for row in found["rows"]}
    rows = []
    for target, paper in published.items():
        row = by_target[target]
        figures = row["figures"]
        rows.append(
            [
                *(source, row["training_texts"], figures["n"]),
                *(f"{figures[name]:.3f}" for name in ("pearson", "pearson_levels")),
                " to ".join(f"{end:.3f}" for end in figures["intervals"]["pearson_levels"]),
                f"{paper:.3f}",
                "yes" if figures["pearson_levels"] > paper else "NO",
                f"{row['baseline']['pearson']:.3f}",
                target,
            ]
        )
    return rows


if __name__ == "__main__":
    main()
