"""Ending a process on a signal, wherever the signal finds it.

The exit is an exception at any line. Python drops one that interrupts a finaliser, and wraps one that
interrupts the making of a class. SQLite and compiled modules put an error of their own in its place.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

_AGAIN_SECONDS = 0.05

_asked = False


@contextmanager
def exit_on_signals(*signals: signal.Signals) -> Iterator[None]:
    """End any subprocess and leave through `finally` blocks, which a second signal does not interrupt."""
    left = False

    def leave(number: int, frame: object) -> None:
        global _asked
        if left or (_asked and sys.exception()):
            return
        if not _asked:
            _asked = True
            threading.Thread(target=insist, daemon=True).start()
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                child.terminate()
        sys.exit(0)

    def insist() -> None:
        time.sleep(_AGAIN_SECONDS)
        while not left:
            os.kill(os.getpid(), signals[-1])
            time.sleep(_AGAIN_SECONDS)

    sys.unraisablehook = lambda lost: None if lost.exc_type is SystemExit else sys.__unraisablehook__(lost)
    for each in signals:
        signal.signal(each, leave)
    try:
        with exit_unmasked():
            yield
    finally:
        left = True


@contextmanager
def exit_unmasked() -> Iterator[None]:
    """Once a signal has come, an error in this block is the exit, and no fault of the work."""
    try:
        yield
    except Exception:
        if _asked:
            sys.exit(0)
        raise
