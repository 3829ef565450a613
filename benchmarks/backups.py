"""Time `readscale backup` and `restore` on made-up texts, from SQLite to PostgreSQL and back."""

import click

from benchmarks.harness import scratch_home
from benchmarks.made_up import RATERS, write_table
from tests.stack import postgres_server


@click.command(help=__doc__)
@click.option("--texts", default=1_000_000, show_default=True, help="Each has one rating.")
def main(texts: int) -> None:
    print("Target: memory that does not grow with the number of texts.")
    for count in (texts // 10, texts):
        with scratch_home() as first, scratch_home() as second, postgres_server() as url:
            first.run(
                "import", write_table(first.path / "texts.csv", count, RATERS[:1]), "--dataset", "made-up"
            )
            there, back = first.path / "there.zip", first.path / "back.zip"
            steps = {
                "Back up SQLite": first.measure("backup", there),
                "Restore to PostgreSQL": first.measure("restore", there, DATABASE_URL=url),
                "Back up PostgreSQL": first.measure("backup", back, DATABASE_URL=url),
                "Restore to SQLite": second.measure("restore", back),
            }
            print(f"{count:,} texts, in a file of {there.stat().st_size / 1e6:.0f} MB")
            for step, (seconds, cpu, megabytes) in steps.items():
                print(f"  {step}: {seconds:.1f} s ({cpu:.1f} s of its own CPU), {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
