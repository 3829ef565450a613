"""What a language model is asked, and what its reply means."""

import math
import re
from collections.abc import Sequence

from scoring.levels import CEFR, LEVELS
from scoring.prompting.demonstrations import Demonstration

Messages = list[dict[str, str]]

SLOT = "\0"
"""Stands for the text to score. No text holds this character."""
MOST_CHARACTERS = 1500
"""A model reads this much of a sentence or passage."""
REMINDER = "Reply with only one digit, from 1 to 6."

_CEFR_KEY = """The levels are those of the CEFR:
1 (A1): very short, with the most common words
2 (A2): short and simple, on everyday matters
3 (B1): straightforward, on familiar subjects
4 (B2): longer, with some abstract or uncommon words
5 (C1): long and complex, with specialised words
6 (C2): very complex, abstract or literary"""
_PLAIN_KEY = "Level 1 is very easy, and level 6 is very hard."

_THINKING = re.compile(r"<think>.*?(</think>|$)", re.DOTALL)
_SCALE_OR_LIST = re.compile(r"\b1 ?(-|–|to|and) ?6\b|(/|out of) ?6\b|^[1-6][.)] (?=\S)", re.MULTILINE)
_LEVEL = re.compile(r"(?<![\w.-])([ABC][12]|[1-5]\.[0-9]+|6\.0|[1-6])(?!\w|[.,-][ABC]?[0-9])")


def conversation(demonstrations: Sequence[Demonstration], scale: str) -> Messages:
    """A turn for each demonstration teaches the form of the reply. Some models have no system role."""
    messages = []
    for each in demonstrations:
        messages += [message("user", f"Text: {each.text}"), message("assistant", f"Level: {each.level}")]
    messages.append(message("user", f"Text: {SLOT}"))
    key = _CEFR_KEY if scale == CEFR else _PLAIN_KEY
    task = f'Rate how hard each text is to read. {key}\nReply with "Level:" and one digit, from 1 to 6.'
    messages[0]["content"] = f"{task}\n\n{messages[0]['content']}"
    return messages


def message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def level_in(reply: str) -> float:
    """The level in the first line that has one, or NaN if there is none, or that line has several."""
    lines = _SCALE_OR_LIST.sub("", _THINKING.sub("", reply)).upper().splitlines()
    named: list[str] = next(filter(None, map(_LEVEL.findall, lines)), [])
    levels = {LEVELS.index(each) + 1.0 if each in LEVELS else float(each) for each in named}
    return levels.pop() if len(levels) == 1 else math.nan
