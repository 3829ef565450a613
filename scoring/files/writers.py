"""Writing tables row by row, in flat memory."""

import codecs
import csv
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import batched, chain
from typing import IO, Any, BinaryIO, cast

from scoring.errors import Refusal
from scoring.files.cells import defuse

Columns = Sequence[str] | Mapping[str, type]
"""Names, or names with their types (str, int, float or bool). Only Parquet needs types, and assumes str."""
Rows = Iterable[Sequence[Any]]
"""Each row's values in the order of the columns. None is an empty cell."""

_SHEET_ROWS = 1_048_576
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767


def write_csv(columns: Columns, rows: Rows, stream: IO[bytes], *, bom: bool = True) -> None:
    """UTF-8, with the byte-order mark that Excel needs to see that. No cell can run as a formula."""
    stream.write(codecs.BOM_UTF8 * bom)
    writer = csv.writer(codecs.getwriter("utf-8")(stream, "backslashreplace"))
    writer.writerow(map(defuse, columns))
    writer.writerows([defuse(v) if v and isinstance(v, str) else v for v in row] for row in rows)


def write_jsonl(columns: Columns, rows: Rows, stream: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for row in rows:
        line = encode(dict(zip(columns, row, strict=True)))
        # Many readers take these three for line ends.
        line = line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        stream.write(f"{line}\n".encode(errors="backslashreplace"))


def write_parquet(columns: Columns, rows: Rows, stream: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    arrow: dict[type, Any] = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    types = columns if isinstance(columns, Mapping) else dict.fromkeys(columns, str)
    schema = pa.schema([(name, arrow[kind]) for name, kind in types.items()])
    with ParquetWriter(stream, schema, compression="zstd") as writer:
        for batch in batched(rows, 10_000):
            writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))


def write_xlsx(columns: Columns, rows: Rows, stream: IO[bytes]) -> None:
    """Text is written as text, never as a formula, link or number. What Excel would cut short is refused."""
    from rustpy_xlsxwriter import write_worksheet

    records = (dict(zip(columns, row, strict=True)) for row in _fitting_a_sheet(chain([list(columns)], rows)))
    header = next(records)
    # The names come from the first record, so a table without rows gets a blank one.
    first = next(records, dict.fromkeys(header))
    write_worksheet(chain([first], records), cast(BinaryIO, stream), freeze_row=1, bold_headers=True)


def _fitting_a_sheet(rows: Rows) -> Rows:
    for number, row in enumerate(rows, 1):
        if number > _SHEET_ROWS or len(row) > _SHEET_COLUMNS:
            raise Refusal(
                f"An Excel sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns, and there are "
                "more. Use CSV, JSONL or Parquet."
            )
        for value in row:
            if isinstance(value, str) and len(value) > _CELL_CHARACTERS:
                raise Refusal(
                    f"Row {number} has a cell of {len(value):,} characters, and Excel holds "
                    f"{_CELL_CHARACTERS:,}. Use CSV, JSONL or Parquet."
                )
        yield row


WRITERS: dict[str, Callable[[Columns, Rows, IO[bytes]], None]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "xlsx": write_xlsx,
    "parquet": write_parquet,
}
