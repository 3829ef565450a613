"""The product's settings on a throwaway home, so that tests never touch a user's data."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

_scratch = tempfile.mkdtemp(prefix="readscale-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["READSCALE_HOME"] = f"{_scratch}/home"
os.environ["READSCALE_CACHE"] = f"{_scratch}/cache"
# Tests must not send their jobs to a real installation's workers. `make test-stack` sets this variable.
os.environ["REDIS_URL"] = os.environ.get("TEST_REDIS_URL", "")
os.environ["READSCALE_DEVICE"] = "cpu"  # Only tests/gpu asks for another.
for _name in ("READSCALE_PUBLIC_URL", "READSCALE_STORAGE"):
    os.environ.pop(_name, None)
if _process := os.environ.get("PYTEST_XDIST_WORKER", "").removeprefix("gw"):
    # Processes side by side have their own queues, as pytest-django gives them their own databases.
    if os.environ["REDIS_URL"]:
        os.environ["REDIS_URL"] = urlsplit(os.environ["REDIS_URL"])._replace(path=f"/{_process}").geturl()
    # Threads that spin while they wait would hold the core of another process.
    os.environ.update(OMP_WAIT_POLICY="passive", OPENBLAS_NUM_THREADS="1")

from readscale.settings import *  # noqa: E402, F403
from readscale.settings import DATABASES  # noqa: E402

PASSWORD_HASHERS = [f"django.contrib.auth.hashers.{name}PasswordHasher" for name in ("MD5", "PBKDF2")]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because threads and other processes must meet the same locks as in real use.
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
