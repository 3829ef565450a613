"""Run the benchmarks of speed, one after another. Name PARTS to run only those, or `all` for all but gpu.

Each part is also a command of its own, with options: python -m benchmarks.NAME --help
"""

import sys
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.harness import measure


class Part(NamedTuple):
    command: str
    reads_corpora: bool = False
    usual: bool = True


PARTS = {
    "speed": Part("speed", reads_corpora=True),
    "formulas": Part("formulas", reads_corpora=True),
    "rsrs": Part("rsrs_speed --sample 1", reads_corpora=True),
    "service": Part("service", reads_corpora=True),
    "doors": Part("doors"),
    "files": Part("files --rows 100000"),
    "campaigns": Part("campaigns"),
    "lists": Part("lists"),
    "retraining": Part("retrain_speed --base fast", reads_corpora=True),
    "retraining-large": Part("retrain_speed --texts 100000", reads_corpora=True, usual=False),
    "files-large": Part("files --rows 1000000 --format csv --format xlsx --format parquet", usual=False),
    "campaigns-postgres": Part("campaigns --postgres", usual=False),
    "lists-postgres": Part("lists --postgres", usual=False),
    "backups": Part("backups", usual=False),
    "load": Part("load", reads_corpora=True, usual=False),
    "scaling": Part("scaling", reads_corpora=True, usual=False),
    "gpu": Part("gpu", reads_corpora=True, usual=False),
}
_NO_CORPORA = (
    "These parts read public corpora: {}. docs/benchmarks.md says how to get them, and how to lay out their "
    "folder. Then run: make bench DATA=FOLDER"
)
_USUAL = [name for name, part in PARTS.items() if part.usual]


@click.command(help=__doc__, epilog=f"By default: {', '.join(_USUAL)}.")
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), help="The corpora.")
@click.argument("names", metavar="[PARTS]...", nargs=-1, type=click.Choice([*PARTS, "all"]))
def main(data: Path | None, names: tuple[str, ...]) -> None:
    every = [name for name in PARTS if name != "gpu" or name in names]
    chosen = every if "all" in names else list(names) or _USUAL
    left_out = [name for name in chosen if PARTS[name].reads_corpora and not data]
    if left_out:
        message = _NO_CORPORA.format(", ".join(left_out))
        if names:
            raise click.ClickException(message)
        click.echo(f"{message}\nThe other parts follow.", err=True)
    if failed := [name for name in chosen if name not in left_out and not _run(name, data)]:
        raise click.ClickException(f"These parts failed: {', '.join(failed)}.")


def _run(name: str, data: Path | None) -> bool:
    part = PARTS[name]
    arguments = [*f"benchmarks.{part.command}".split(), *["--data", str(data)] * part.reads_corpora]
    click.secho(f"\n## {name}: python -m {' '.join(arguments)}\n", bold=True)
    try:
        usage = measure([sys.executable, "-u", "-m", *arguments])
    except click.ClickException as failure:
        failure.show()
        return False
    click.echo(f"\nThis part took {usage.seconds:.0f} s. Its largest process held {usage.megabytes:,.0f} MB.")
    return True


if __name__ == "__main__":
    main()
