"""Keeping work in short steps, whether a model takes a millisecond for a text or a second."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

STEP_SECONDS = 1.5
_FEWEST_CHARACTERS = 400
_MOST_GROWTH = 8


_watcher: ContextVar[Callable[[], None]] = ContextVar("watcher", default=lambda: None)


class Pace:
    """Learns how many characters make one step."""

    def __init__(self) -> None:
        self._characters: float = _FEWEST_CHARACTERS

    def fitting(self, sizes: Iterable[int]) -> int:
        """How many of the texts with these lengths to take next: at least one, if there is one."""
        count = characters = 0
        for size in sizes:
            characters += size
            if count and characters > self._characters:
                break
            count += 1
        return count

    @contextmanager
    def timing(self, characters: int) -> Iterator[None]:
        began = time.monotonic()
        yield
        at_this_rate = characters * STEP_SECONDS / max(time.monotonic() - began, 1e-6)
        # A few texts that needed no model must not make the next step huge.
        most = max(self._characters, characters * _MOST_GROWTH)
        self._characters = max(min(at_this_rate, most), _FEWEST_CHARACTERS)


def runs[Item](
    items: Iterable[Item], size: Callable[[Item], int], full_size: int, most_items: int | None = None
) -> Iterator[list[Item]]:
    """Neighbouring items. A run ends with the one that brings it to `full_size`, or to `most_items`."""
    run: list[Item] = []
    total = 0
    for item in items:
        run.append(item)
        total += size(item)
        if total >= full_size or len(run) == most_items:
            yield run
            run, total = [], 0
    if run:
        yield run


def size_of(text: object) -> int:
    return len(text) if isinstance(text, str) else 0


def check_in() -> None:
    """A slow model calls this between its batches, since one text may be a book. It raises to stop it."""
    _watcher.get()()


@contextmanager
def watched(watcher: Callable[[], None]) -> Iterator[None]:
    """Have `check_in` call `watcher`, in this thread."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
