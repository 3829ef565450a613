"""Choosing the labelled texts that a prompt shows."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scoring.prompting.settings import Settings
from scoring.training.intervals import ANY_LANGUAGE


class Demonstration(NamedTuple):
    text: str
    language: str
    domain: str
    level: int
    """From 1 for the easiest to 6."""


def draw_by_language(
    pool: Sequence[Demonstration], settings: Settings, seed: int
) -> dict[str, list[Demonstration]]:
    """A language has demonstrations of its own if that leaves half of its texts. The others share some."""
    by_language = defaultdict(list)
    for each in {each.text: each for each in sorted(pool)}.values():
        by_language[each.language].append(each)
    drawn = {
        language: _draw(own, settings, seed)
        for language, own in sorted(by_language.items())
        if len(own) >= 2 * settings.shots
    }
    shared = [each for own in (drawn or by_language).values() for each in own]
    return drawn | {ANY_LANGUAGE: _draw(shared, settings, seed)}


def _draw(pool: Sequence[Demonstration], settings: Settings, seed: int) -> list[Demonstration]:
    """The domains take turns, and each gives a text of the level that has been shown least."""
    chance = random.Random(seed)
    by_domain = defaultdict(list)
    for each in chance.sample(pool, len(pool)):
        by_domain[each.domain].append(each)
    domains = chance.sample(sorted(by_domain), len(by_domain))
    turns = [by_domain[domain] for domain in domains[: settings.domains]]
    drawn: list[Demonstration] = []
    while turns and len(drawn) < settings.shots:
        texts = turns.pop(0)
        shown = [each.level for each in drawn]
        drawn.append(min(texts, key=lambda each: shown.count(each.level)))
        texts.remove(drawn[-1])
        if texts:
            turns.append(texts)
    # The commonest levels are drawn first, and a model leans towards the last that it saw.
    return chance.sample(drawn, len(drawn))
