import subprocess
import sys

SIGNALLED_IN_A_FINALISER = """
import signal, time
from readscale.serving.processes import exit_on_signals

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

exit_on_signals(signal.SIGTERM)
Garbage()
time.sleep(30)
print("still running")
"""


def test_a_signal_that_interrupts_a_finaliser_still_stops_the_process():
    ended = subprocess.run([sys.executable, "-c", SIGNALLED_IN_A_FINALISER], capture_output=True, text=True)

    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")
