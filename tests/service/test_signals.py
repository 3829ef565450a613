import subprocess
import sys

import pytest

from workers import stopping
from workers.models import Job, State
from workers.runners import score
from workers.runners.execute import execute
from workers.services import scores

PROGRAM = """
import signal, sqlite3, time
from contextlib import suppress
from workers.stopping import exit_on_signals

def stop(*_):
    signal.raise_signal(signal.SIGTERM)

with exit_on_signals(signal.SIGTERM):
    try:
        {}
        time.sleep(30)
        print("still running")
    finally:
        stop()
        time.sleep(0.2)
        print("cleared up")
"""
PLACES = {
    "plain code": "stop()",
    "a finaliser": "type('Garbage', (), {'__del__': stop})()",
    "the making of a class": "class Owner: field = type('Field', (), {'__set_name__': stop})()",
    "a function of SQLite's": (
        "base = sqlite3.connect(':memory:'); base.create_function('stop', 0, stop)\n"
        "        with suppress(sqlite3.OperationalError): base.execute('SELECT stop()')"
    ),
    "code that catches everything": "with suppress(BaseException): stop()",
}


@pytest.mark.parametrize("place", PLACES)
def test_a_signal_stops_the_process_quietly_and_a_second_spares_its_clearing_up(place):
    program = PROGRAM.format(PLACES[place])

    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "cleared up\n", "")


def test_an_exit_that_a_library_turns_into_an_error_does_not_fail_the_job(client_user, monkeypatch):
    def interrupted(*_, **__):
        monkeypatch.setattr(stopping, "_asked", True)
        raise ImportError("initialisation failed")

    job = scores.start_job(["A dog."], owner=client_user, model="length")
    with monkeypatch.context() as broken, pytest.raises(SystemExit):
        broken.setattr(score.versions, "open_version", interrupted)
        execute(job.pk)
    monkeypatch.undo()

    execute(job.pk)

    assert Job.objects.get().state == State.SUCCEEDED
