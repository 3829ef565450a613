"""Turning the rows of tables and the sentences of documents into entries."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import PurePath
from typing import Any

from annotations.models import Dataset, Domain, Scale, SubDomain, User
from annotations.services.importing import values
from annotations.services.importing.entries import Entry, Vote
from annotations.services.importing.options import Options, Source
from annotations.services.importing.report import FileReport, Problem, excerpt
from annotations.services.layout import CAMPAIGN_COLUMNS, EASE_COLUMNS, VOTE_COLUMNS, other_name
from annotations.services.raters import pseudonym
from scoring.errors import Refusal
from scoring.files.columns import find_roles, implied_by_name, plain, rater_of
from scoring.files.documents import read_document
from scoring.files.opening import reading
from scoring.files.tables import Table, is_table, read_table
from scoring.levels import level_name, nearest_level
from scoring.limits import check_text
from scoring.text.language import detect_language
from scoring.text.sentences import split_sentences

CONTEXT_SENTENCES = 3
_TOTALS = re.compile(r"\s*(totals?|sum|average|mean|moyenne|итого|المجموع|कुल)[\s:]*", re.IGNORECASE)
_PERSONAL = re.compile("rater|annotator|worker|user|mail", re.IGNORECASE)


class Reader:
    """Reads all the files of one import, and gathers what is wrong with them."""

    def __init__(self, dataset: Dataset | None, options: Options) -> None:
        self.options = options
        self.scale = dataset.scale if dataset else options.scale
        self.files: list[FileReport] = []
        self.problems: list[Problem] = []
        self.positions = count()
        users = list(User.objects.values_list("pk", "username"))
        # A pseudonymous export must find its raters again, or their ratings would count twice.
        aliases = [(pseudonym(dataset, pk), name) for pk, name in users] if dataset else []
        self.raters = values.Names([*((name, name) for _, name in users), *aliases], limit=150)
        self.domains = values.Names(Domain.objects.values_list("name", "name"))
        known: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for domain, name in SubDomain.objects.values_list("domain__name", "name"):
            known[domain].append((name, name))
        self.sub_domains = defaultdict(
            lambda: values.Names([]), {d: values.Names(n) for d, n in known.items()}
        )

    def entries(self, source: Source) -> Iterator[Entry]:
        # A file's name can hold bytes that are not text, and the report is stored.
        name = source.name.encode(errors="replace").decode().replace("\0", "?")
        report = FileReport(name)
        self.files.append(report)
        problems = len(self.problems)
        try:
            is_rows = is_table(source.path, name)
            for entry in (self._rows if is_rows else self._sentences)(source._replace(name=name), report):
                report.rows += 1
                if report.rows <= 3:
                    report.first_texts.append(excerpt(entry.content))
                yield entry
            if not report.rows and len(self.problems) == problems:
                raise Refusal(f"{name}: There are no texts in it. Check that it is the right file.")
        except Refusal as refusal:
            self.problems.append(Problem(name, None, str(refusal)))

    def use_scale(self, scale: str) -> None:
        self.scale = self.scale or scale
        if scale != self.scale:
            raise Refusal(
                f"Its labels are on the {scale} scale and the dataset is on {self.scale}. Import it into "
                f"another dataset or, if its numbers really are on {self.scale}, give --scale {self.scale}."
            )

    def _rows(self, source: Source, report: FileReport) -> Iterator[Entry]:
        def note_problem(line: int, message: str) -> None:
            self.problems.append(Problem(source.name, line, message))

        options = self.options
        table = read_table(
            source.path,
            name=source.name,
            encoding=options.encoding,
            text_column=options.columns.get("text"),
            sheet=options.sheet,
        )
        with reading(source.name):
            check_text("".join(table.columns))
            layout = _Layout(table, self, report)
        for line, cells in table.rows(note_problem):
            try:
                yield layout.entry(line, cells)
            except Refusal as refusal:
                note_problem(line, str(refusal))

    def _sentences(self, source: Source, report: FileReport) -> Iterator[Entry]:
        text = read_document(source.path, name=source.name, encoding=self.options.encoding)
        language = self.options.language or detect_language(text)
        report.notes.append("A document, cut into sentences.")
        sentences: list[str] = []
        line, counted, paragraph, last_end = 1, 0, 1, 0
        for start, end in split_sentences(text, language):
            line, counted = line + text.count("\n", counted, start), start
            paragraph += bool(sentences) and text.count("\n", last_end, start) > 1
            last_end = end
            yield Entry(
                next(self.positions),
                len(self.files) - 1,
                line,
                text[start:end],
                self.options.language,
                self.options.split,
                context=" ".join(sentences[-CONTEXT_SENTENCES:]),
                extra={"source": PurePath(source.name).name, "paragraph": str(paragraph)},
            )
            sentences.append(text[start:end])


class _Layout:
    """What each column of one table is for."""

    def __init__(self, table: Table, reader: Reader, report: FileReport) -> None:
        self.reader = reader
        self.report = report
        self.file = len(reader.files) - 1
        options = reader.options
        self.roles = roles = find_roles(table.columns, {**options.columns, "text": table.text_column})
        for role, needs in (("sub_domain", "domain"), ("rater", "level"), ("label_se", "label")):
            if needs not in roles:
                roles.pop(role, None)
        if "rater" not in roles:
            roles.pop("rated_at", None)
            roles.pop("text_number", None)
        rest = [column for column in table.columns if column not in roles.values()]
        self.raters = {c: reader.raters[name] for c in rest if (name := rater_of(c))}
        if len(set(self.raters.values())) < len(self.raters):
            raise Refusal("Two rating columns name the same rater. Remove or rename one.")
        self.summary = _present(VOTE_COLUMNS | EASE_COLUMNS, rest) if {*VOTE_COLUMNS} <= {*rest} else {}
        self.details = _present(CAMPAIGN_COLUMNS, rest) if "text_number" in roles else {}
        # A client may see a text's other columns, and must not learn from them who rated it.
        self.personal = [c for c in rest if "rater" in roles and c not in self.raters and _PERSONAL.search(c)]
        taken = {*self.personal, *self.raters, *self.summary, *self.details}
        self.others = {column: other_name(column) for column in rest if column not in taken}
        self.scale = self._scale()

        implied = implied_by_name(table.name)
        self.language = self._default("language", options.language, implied.language)
        self.split = self._default("split", options.split, implied.split)
        report.encoding = table.encoding
        report.notes[:0] = table.notes
        uses = {column: role.replace("_", " ") for role, column in roles.items()}
        uses |= {column: f"ratings by {name}" for column, name in self.raters.items()}
        report.columns = {column: uses.get(column, "kept") for column in table.columns}

    def _scale(self) -> str:
        """The scale of the labels, unless each row gives its own."""
        scale = self.reader.options.scale
        if "label" in self.roles and "scale" not in self.roles:
            implied = Scale.EASE if plain(self.roles["label"]) == "bteasiness" else Scale.CEFR
            scale = scale or implied.value
        if scale:
            self.reader.use_scale(scale)
        return scale

    def _default(self, role: str, given: str, implied: str | None) -> str:
        if role in self.roles:
            if given:
                self.report.notes.append(f"The {role} {given} applies only to rows that give none.")
            return given
        if implied and not given:
            self.report.notes.append(f"The file's name gives the {role}: {implied}.")
        return given or implied or ""

    def entry(self, line: int, cells: dict[str, str]) -> Entry:
        _check_cells(cells)
        roles, reader = self.roles, self.reader

        def cell[T](role: str, read: Callable[[str], T], empty: T) -> T:
            column = roles.get(role)
            return _read(column, cells, read) if column and cells[column] else empty

        content = cells[roles["text"]]
        if not content.strip():
            raise Refusal("The text is empty. Fill it in, or delete the row.")
        domain = cell("domain", reader.domains.__getitem__, "")
        sub_domain = cell("sub_domain", lambda name: reader.sub_domains[domain][name], "")
        if sub_domain and not domain:
            raise Refusal(f"The sub-domain {sub_domain!r} has no domain. Fill that in.")
        if scale := cell("scale", values.scale, ""):
            reader.use_scale(scale)
        return Entry(
            next(reader.positions),
            self.file,
            line,
            content,
            cell("language", values.language, "") or self.language,
            cell("split", values.split, "") or self.split,
            cell("id", values.short, ""),
            cell("context", str, ""),
            domain,
            sub_domain,
            cell("transliterated", values.truth, None),
            self._label(line, cells, scale or self.scale) if "label" in roles else None,
            cell("label_se", values.standard_error, None),
            {name: cells[column] for column, name in self.others.items() if cells[column]},
            _typed(self.summary, cells) or None,
            self._ratings(cells) if self.raters or "rater" in roles else {},
            cell("text_number", str.strip, "") if "rater" in roles else None,
        )

    def _label(self, line: int, cells: dict[str, str], scale: str) -> float | None:
        scale = scale or self.reader.scale or Scale.CEFR.value
        column = self.roles["label"]
        label = _read(column, cells, lambda cell: values.label(cell, scale))
        if "level" in self.roles and "rater" not in self.roles and scale == Scale.CEFR:
            level = _read(self.roles["level"], cells, lambda cell: values.label(cell, scale))
            if label is None:
                label = level
            elif level is not None and nearest_level(level) != nearest_level(label):
                self._disagree(line, label, level)
        if label is not None:
            self.reader.use_scale(scale)
            could_be_word = "scale" in self.roles or (scale == Scale.CEFR and label.is_integer())
            if not could_be_word and _TOTALS.fullmatch(cells[self.roles["text"]]):
                raise Refusal("This looks like a row of totals, not a text. Delete it.")
        return label

    def _disagree(self, line: int, label: float, level: float) -> None:
        clash = f"The label {label:g} and the level {level_name(level)} disagree"
        if not self.summary:
            raise Refusal(f"{clash}. Say which column counts with --label-column NAME.")
        # In an export the level only repeats the label, so someone who corrects one leaves the other.
        if len(self.report.notes) < 20:
            self.report.notes.append(f"{clash} on line {line}. The label counts.")

    def _ratings(self, cells: dict[str, str]) -> dict[str, Vote]:
        ratings: dict[str, Vote] = {
            rater: (level, None, {})
            for column, rater in self.raters.items()
            if (level := _read(column, cells, values.level))
        }
        roles = self.roles
        if "rater" in roles and (level := _read(roles["level"], cells, values.level)):
            rater = _read(roles["rater"], cells, self.reader.raters.__getitem__)
            if not rater:
                raise Refusal("The rating has no rater. Fill in a name.")
            moment = _read(roles["rated_at"], cells, values.moment) if "rated_at" in roles else None
            personal = {other_name(column): cells[column] for column in self.personal if cells[column]}
            ratings[rater] = (level, moment, _typed(self.details, cells) | personal)
        # Only an export, which names its scale, can bring CEFR ratings to a dataset of ease scores.
        if ratings and "scale" not in roles:
            self.reader.use_scale(Scale.CEFR.value)
        return ratings


def _present(kinds: dict[str, type], columns: list[str]) -> dict[str, type]:
    return {column: kind for column, kind in kinds.items() if column in columns}


def _read[T](column: str, cells: dict[str, str], read: Callable[[str], T]) -> T:
    try:
        return read(cells[column])
    except Refusal as refusal:
        raise Refusal(f"In the column {column!r}: {refusal}") from None


def _typed(kinds: dict[str, type], cells: dict[str, str]) -> dict[str, Any]:
    found = {}
    for column, kind in kinds.items():
        value = _read(column, cells, partial(values.typed, kind=kind)) if cells[column] else None
        if value is not None and (kind is not int or value):
            found[column] = value
    return found


def _check_cells(cells: dict[str, str]) -> None:
    try:
        check_text("".join(cells.values()))
    except Refusal:
        for column in cells:
            _read(column, cells, check_text)
