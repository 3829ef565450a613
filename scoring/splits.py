"""Giving texts a split and a fold that they keep, however many more arrive."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from scoring.text.cleaning import identity, plain

VAL_SHARE = 0.15
LONGEST_PARAGRAPH = 30
"""In texts. A column that joins more than this names something larger, which must still fill all folds."""
LONGEST_RUN = 10
"""Contexts chain a whole document together, so the chain is cut after this many sentences."""

_SHORTEST_LINK = 20
_SENTENCE_END = re.compile(r"(?<=[.!?؟।]) ")
_STRICTEST_FIRST = ("test", "val", "train")
# Its multiples fall evenly between whole numbers, so the val split takes as much from each of any folds.
_GOLDEN = (math.sqrt(5) - 1) / 2


class Place(NamedTuple):
    split: str
    turn: int
    """Its number in the deal. Of N folds, its fold is `turn % N`."""
    group: int
    """Shared by the texts that stay together."""


class Entrant(NamedTuple):
    id: int
    text: str
    stratum: tuple[str, str]
    """Its language and domain."""
    context: str = ""
    paragraph: str = ""
    """Anything that the sentences of one paragraph have in common."""
    split: str = ""
    """The one that its dataset gave it."""
    place: Place | None = None


def place_texts(entrants: Sequence[Entrant]) -> dict[int, Place]:
    """By id, a place for each text that has none. A text joins its duplicates and its paragraph."""
    turns: dict[tuple[str, ...], int] = {}
    for each in entrants:
        if each.place:
            turns[_pile(each)] = max(turns.get(_pile(each), 0), each.place.turn + 1)
    places: dict[int, Place] = {}
    groups = sorted(_groups(entrants), key=lambda group: (_pile(group[0]), _lot(group[0].text)))
    for dealt, group in enumerate(groups):
        place = next((each.place for each in group if each.place), None)
        if place is None:
            # A new pile goes on where the last one stopped, or small piles would all fill the first folds.
            turn = turns.get(_pile(group[0]), dealt)
            turns[_pile(group[0])] = turn + 1
            place = Place("val" if turn * _GOLDEN % 1 >= 1 - VAL_SHARE else "train", turn, group[0].id)
        known = {each.split or (each.place and each.place.split) for each in group}
        split = next((name for name in _STRICTEST_FIRST if name in known), place.split)
        places |= {each.id: place._replace(split=each.split or split) for each in group if not each.place}
    return places


def _pile(entrant: Entrant) -> tuple[str, ...]:
    return (*entrant.stratum, entrant.split)


def _lot(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()


def _groups(entrants: Sequence[Entrant]) -> list[list[Entrant]]:
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(range(len(entrants)))
    last_with: dict[Hashable, int] = {}
    for position, entrant in enumerate(entrants):
        for link, most in _links(entrant):
            other = last_with.get(link, position)
            if sets.subset_size(other) + sets.subset_size(position) <= most:
                sets.merge(other, position)
            last_with[link] = position
    groups = defaultdict(list)
    for position, entrant in enumerate(entrants):
        groups[sets[position]].append(entrant)
    return list(groups.values())


def _links(entrant: Entrant) -> Iterator[tuple[Hashable, float]]:
    """What ties a text to others, each with the largest group that it may make."""
    text = plain(entrant.text)
    yield identity(entrant.text), math.inf
    if entrant.paragraph:
        yield ("paragraph", " ".join(entrant.paragraph.split())), LONGEST_PARAGRAPH
        return
    before = _SENTENCE_END.split(plain(entrant.context)) if entrant.context else []
    for sentence in [*before, *_SENTENCE_END.split(text)]:
        if len(sentence) >= _SHORTEST_LINK:
            yield ("sentence", sentence), LONGEST_RUN
