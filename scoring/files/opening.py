"""Opening a user's file: its encoding, its size, and a clear message when it cannot be read."""

import codecs
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from scoring.errors import Refusal
from scoring.limits import TEXT_CHARACTERS, UNPACKED_BYTES, UPLOAD_BYTES

LINE_CHARACTERS = 10 * TEXT_CHARACTERS

_ENCODINGS = [
    *("utf-8", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp1256", "mac-roman", "koi8-r", "iso8859-6"),
]
_SAMPLE_BYTES = 65_536
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_SIGNATURES = {
    b"PK\x03\x04": "a workbook, Word document or other zip archive",
    _OLD_OFFICE: "an old or locked Office file",
    b"%PDF-": "a PDF",
    b"PAR1\x15": "a Parquet file",
    b"\x1f\x8b": "a gzip archive",
}


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Put the file's name before any refusal, and refuse what the system cannot open."""
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{name}: {refusal}") from None
    except OSError as error:
        raise Refusal(f"{name}: {error.strerror or error}. Check the path and its permissions.") from None


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Refuse a file that a parser fails on. Parsers raise every kind of exception on damaged input."""
    try:
        yield
    except Refusal, MemoryError:
        raise
    except Exception as error:
        raise Refusal(
            f"The file is damaged, or is not {kind} ({str(error)[:100] or type(error).__name__}). "
            "Open it in the program that made it and save it again."
        ) from None


def check_size(size: int) -> None:
    if size > UPLOAD_BYTES:
        raise Refusal(
            f"The file has {size:,} bytes and the limit is {UPLOAD_BYTES // 10**6} MB. "
            "Split it into smaller files."
        )


def check_unpacked(size: int) -> None:
    if size > UNPACKED_BYTES:
        raise Refusal(
            f"The file unpacks to {size / 10**9:.1f} GB and the limit is {UNPACKED_BYTES // 10**9} GB. "
            "Split it into smaller files."
        )


def check_office_file(path: Path, kind: str) -> None:
    """Refuse an XLSX or DOCX file that is locked, damaged or too large once unpacked."""
    if _head(path).startswith(_OLD_OFFICE):
        raise Refusal(
            "The file is locked with a password, or is in the Office 97-2003 format. "
            f"Save a copy as {kind}, without a password."
        )
    with parsing(kind), zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.infolist()))


def find_encoding(path: Path, named: str | None = None) -> str:
    """The encoding of a text file: the one named, else the likeliest of those that our languages use."""
    head = _head(path)
    for signature, kind in _SIGNATURES.items():
        if head.startswith(signature):
            raise Refusal(f"The file is {kind}, not text. Give it its right extension, or unpack it.")
    if named:
        try:
            "a".encode(named).decode(named, _errors(named))
        except LookupError, ValueError:
            raise Refusal(
                f"{named!r} is not an encoding. Use utf-8, utf-16, cp1252, cp1251 or cp1256, for example."
            ) from None
        return codecs.lookup(named).name
    sample = _blocks_beyond_ascii(path) or head
    # Detectors take UTF-8 with one damaged byte for a code page, which turns every other row to gibberish.
    sound = sample.decode(errors="ignore")
    if len(sound) - len(sound.encode("ascii", "ignore")) > len(sample) - len(sound.encode()):
        return "utf-8"

    from chardet import detect

    return codecs.lookup(detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8").name


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = "") -> Iterator[TextIO]:
    """A file's text after any byte-order mark. A bad byte becomes a lone surrogate, which spoils one cell."""
    try:
        with path.open(encoding=encoding, errors=_errors(encoding), newline=newline) as stream:
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            yield stream
    except UnicodeError:
        raise Refusal(f"The file is not valid {encoding}. Save it as UTF-8, or give --encoding.") from None


def lines_of(stream: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, LINE_CHARACTERS), ""), 1):
        if len(line) == LINE_CHARACTERS:
            raise Refusal(
                f"Line {number} has over {LINE_CHARACTERS:,} characters, and the limit for one text is "
                f"{TEXT_CHARACTERS:,}. Split it into parts."
            )
        yield line


def _errors(encoding: str) -> str:
    return "surrogatepass" if codecs.lookup(encoding).name.startswith("utf-16") else "surrogateescape"


def _head(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_SAMPLE_BYTES)


def _blocks_beyond_ascii(path: Path) -> bytes:
    """The only parts that tell encodings apart. The first may come late in a long file."""
    with path.open("rb") as stream:
        blocks = iter(partial(stream.read, 256), b"")
        return b"".join(islice((block for block in blocks if not block.isascii()), 256))
