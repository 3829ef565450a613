"""The three formats in which `readscale score` prints."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import click

from readscale.cli.output import excerpt, print_table
from scoring.files.columns import plain
from scoring.files.records import Record, Sources
from scoring.files.writers import write_csv
from scoring.levels import EASE
from scoring.results import Result

Scored = Iterable[tuple[Record, Result]]

_RESULT_COLUMNS = ("model", "version", "language", "scale", "score", "level", "low", "high", "flags", "error")
_EASE_COLUMNS = (*_RESULT_COLUMNS, "percentile")


def _print_table(sources: Sources, scored: Scored) -> None:
    rows, errors = [], []
    for record, result in scored:
        score, interval = result["score"], result["interval"]
        rows.append(
            [
                result["level"],
                None if score is None else f"{score:.2f}",
                interval and f"{interval[0]:.1f} to {interval[1]:.1f}",
                result.get("percentile"),
                result["language"],
                ",".join(result["flags"]) or None,
                record.place or None,
                excerpt(record.text),
            ]
        )
        if "error" in result:
            errors.append(f"{record.place}: {result['error']}" if record.place else result["error"])
    header = ["level", "score", "80% interval", "percentile", "language", "flags", "source", "text"]
    shown = [at for at in range(len(header)) if at == 1 or any(row[at] is not None for row in rows)]
    print_table([header[at] for at in shown], [[row[at] for at in shown] for row in rows])
    for error in errors:
        click.echo(error, err=True)


def _print_jsonl(sources: Sources, scored: Scored) -> None:
    for record, result in scored:
        origin = {"file": record.file, "line": record.line}
        sys.stdout.write(json.dumps({**result, **{k: v for k, v in origin.items() if v}}) + "\n")


def _print_csv(sources: Sources, scored: Scored) -> None:
    scored = iter(scored)
    first = next(scored)
    own = _EASE_COLUMNS if first[1]["scale"] == EASE else _RESULT_COLUMNS
    columns = sources.columns
    taken = set(map(plain, columns))

    def free(name: str) -> str:
        return free(f"readscale_{name}") if plain(name) in taken else name

    with_file = sources.needs_file_column
    header = [*[free("file")] * with_file, *columns, *map(free, own)]
    rows = (
        [*[record.file] * with_file, *map(record.cells.get, columns), *_result_cells(result, own)]
        for record, result in chain([first], scored)
    )
    # Excel needs a byte-order mark to read a saved file as UTF-8. In a pipe it would only be in the way.
    write_csv(header, rows, sys.stdout.buffer, bom=sys.stdout.buffer.seekable())


def _result_cells(result: Result, names: Sequence[str]) -> list[object]:
    low, high = result["interval"] or (None, None)
    cells = {**result, "low": low, "high": high, "flags": " ".join(result["flags"])}
    return [cells.get(name) for name in names]


PRINTERS: dict[str, Callable[[Sources, Scored], None]] = {
    "table": _print_table,
    "jsonl": _print_jsonl,
    "csv": _print_csv,
}
