"""Everything in some files that gets a score: each row of a table, and each document."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scoring.errors import Refusal
from scoring.files.cells import read_truth
from scoring.files.columns import find_column, implied_by_name, role_of
from scoring.files.documents import expand_folders, read_document
from scoring.files.tables import Table, is_table, read_table
from scoring.results import Result
from scoring.scorers.base import Scorer, chunked
from scoring.text.language import check_language


@dataclass(frozen=True)
class Record:
    text: str
    language: str | None
    cells: dict[str, str] = field(default_factory=dict)
    file: str | None = None
    line: int | None = None
    problem: str | None = None
    """Why this row cannot be scored."""
    transliterated: bool = False

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file or ""


class Sources:
    """Texts and files, read in order. A file that cannot be read goes to `failures`, and the rest go on."""

    def __init__(
        self,
        paths: Sequence[Path],
        texts: Sequence[str],
        language: str | None,
        encoding: str | None,
        column: str | None,
        sheet: str | None,
    ) -> None:
        self.failures: list[str] = []
        self._texts, self._language, self._encoding = texts, language, encoding
        self._files: list[Table | Path] = []
        for path in expand_folders(paths):
            try:
                # Naming a column says that a .txt file is a table.
                as_table = is_table(path) or (column and path.suffix.lower() == ".txt")
                table = as_table and read_table(path, encoding=encoding, text_column=column, sheet=sheet)
                self._files.append(table or path)
            except Refusal as refusal:
                self.failures.append(str(refusal))

    @property
    def columns(self) -> list[str]:
        """Those of all the tables."""
        names = [name for file in self._files if isinstance(file, Table) for name in file.columns]
        return list(dict.fromkeys(["text"] * bool(self._texts) + names))

    @property
    def needs_file_column(self) -> bool:
        """Whether a row cannot be told by its own cells."""
        return len(self._files) > 1 or any(isinstance(file, Path) for file in self._files)

    def scored(
        self, open_scorer: Callable[[], Scorer], transliterated: bool = False
    ) -> Iterator[tuple[Record, Result]]:
        """Each record with its result. The model is not opened for files that cannot be read."""
        for records in chunked(self._records(), lambda record: record.text):
            texts = [Refusal(record.problem) if record.problem else record.text for record in records]
            marks = [transliterated or record.transliterated for record in records]
            results = open_scorer().score(
                texts, [record.language for record in records], transliterated=marks
            )
            yield from zip(records, results, strict=True)

    def _records(self) -> Iterator[Record]:
        for text in self._texts:
            yield Record(text, self._language, {"text": text})
        for file in self._files:
            try:
                if isinstance(file, Table):
                    yield from self._rows(file)
                else:
                    yield Record(read_document(file, encoding=self._encoding), self._language, file=str(file))
            except Refusal as refusal:
                self.failures.append(str(refusal))

    def _rows(self, table: Table) -> Iterator[Record]:
        column = None if self._language else find_column(table.columns, "language")
        fallback = self._language or implied_by_name(table.name).language
        marks = [name for name in table.columns if role_of(name) == "transliterated"]
        broken: list[Record] = []

        def keep_place(line: int, problem: str) -> None:
            broken.append(Record("", None, {}, table.name, line, problem))

        for line, cells in table.rows(keep_place):
            yield from broken
            broken.clear()
            language, problem = fallback, None
            try:
                if column and cells[column].strip():
                    language = check_language(cells[column])
            except Refusal as refusal:
                problem = str(refusal)
            marked = any(read_truth(cells[name]) for name in marks)
            yield Record(cells[table.text_column], language, cells, table.name, line, problem, marked)
        yield from broken
