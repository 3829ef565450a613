"""The pages of the manual, and the examples on them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_PYTHON = {"python": "python", "pycon": "python -m doctest"}
_SHELL = {"sh", "bash", "shell", "console"}
_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)


@dataclass
class Example:
    language: str
    source: str
    not_run: str | None
    """The reason in a `<!-- not run: ... -->` before it."""

    @property
    def script(self):
        if self.language in _PYTHON:
            return f"cat > example.txt <<'END'\n{self.source}END\n{_PYTHON[self.language]} example.txt\n"
        return "".join(_COMMAND.findall(self.source)) if self.language == "console" else self.source

    @property
    def shown_output(self):
        return _COMMAND.sub("", self.source) if self.language == "console" else None


def examples(page):
    found = []
    for before, token in pairwise(MarkdownIt().parse(page.read_text())):
        if token.type == "fence" and token.info in {*_SHELL, *_PYTHON}:
            mark = re.fullmatch(r"<!-- not run: (.+) -->", before.content.strip())
            found.append(Example(token.info, token.content, mark and mark[1]))
    return found


def runnable(page):
    return [example for example in examples(page) if not example.not_run]
