"""Run a command, and write what it used to a file: `python usage.py FILE COMMAND...`.

A command's peak memory is never reported below that of the process which started it, so this small one does.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.run(sys.argv[2:]).returncode
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    figures = [time.perf_counter() - start, used.ru_utime + used.ru_stime, megabytes]
    Path(sys.argv[1]).write_text(json.dumps(figures))
    sys.exit(status)
