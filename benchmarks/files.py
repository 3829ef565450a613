"""Time `readscale import` and `readscale export` on made-up texts, from start-up to exit."""

import click

from benchmarks.harness import Home, scratch_home
from benchmarks.made_up import RATERS, write_table
from scoring.files.writers import WRITERS

IMPORT_TARGET = 10_000
EXPORT_TARGET = 20_000
MEMORY_TARGET = 500


@click.command(help=__doc__)
@click.option("--rows", "sizes", type=int, multiple=True, default=[100_000, 1_000_000], show_default=True)
@click.option(
    "--format", "formats", type=click.Choice(list(WRITERS)), multiple=True, default=["csv"], show_default=True
)
def main(sizes: tuple[int, ...], formats: tuple[str, ...]) -> None:
    click.echo(f"Peak memory should stay under {MEMORY_TARGET} MB.")
    click.echo(f"{'':30}{'rows':>11}{'seconds':>9}{'CPU':>7}{'rows/s':>10}{'target':>8}{'peak MB':>9}")
    for size in sizes:
        for format in formats:
            with scratch_home() as home:
                measure_all(home, size, format)


def measure_all(home: Home, size: int, format: str) -> None:
    def show(step: str, rows: int, target: int | None, *arguments: object) -> None:
        seconds, cpu, megabytes = home.measure(*arguments)
        figures = f"{rows:>11,}{seconds:>9.1f}{cpu:>7.1f}{rows / seconds:>10,.0f}"
        click.echo(f"{step:30}{figures}{f'{target:,}' if target else '-':>8}{megabytes:>9.0f}")

    folder, output = home.path, home.path / f"out.{format}"
    home.run("user", "add", "admin", "--role", "admin")  # Makes the database.
    labels = write_table(folder / f"labels.{format}", size, ["level"])
    show(f"import labels, {format}", size, IMPORT_TARGET, "import", labels, "--dataset", "labels")
    show("  the same file again", size, None, "import", labels, "--dataset", "labels")
    show(f"export labels, {format}", size, None, "export", "labels", "-o", output)
    bare = write_table(folder / f"bare.{format}", size, ["level"], languages=False)
    show(f"import, no languages, {format}", size, IMPORT_TARGET, "import", bare, "--dataset", "bare")

    texts = size // len(RATERS)
    ratings = texts * len(RATERS)
    rated = write_table(folder / f"rated.{format}", texts, RATERS)
    show(f"import 3 raters, {format}", texts, IMPORT_TARGET, "import", rated, "--dataset", "rated")
    show(f"export ratings, {format}", ratings, EXPORT_TARGET, "export", "rated", "--ratings", "-o", output)
    show(f"import ratings, {format}", ratings, IMPORT_TARGET, "import", output, "--dataset", "copy")


if __name__ == "__main__":
    main()
