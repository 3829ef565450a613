"""Each folder here was written by a release, and must open whole in every later one."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests import stack
from tests.releases import reading

ROOT = Path(__file__).parents[2]
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))
READ = """
import json
from readscale.database import open_database
open_database()
from tests.releases import reading
keys = json.load(open("expected.json", encoding="utf-8"))["keys"]
print(json.dumps([reading.stored(keys), reading.scores(), reading.carry_on(keys)]))
"""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def expected(release):
    return json.loads((release / "expected.json").read_bytes())


def assert_holds(found, wanted, where=""):
    """A later release may add fields, but no rows."""
    if isinstance(wanted, dict):
        for key, value in wanted.items():
            assert_holds(found[key], value, f"{where}/{key}")
    elif isinstance(wanted, list):
        assert len(found) == len(wanted), where
        for number, pair in enumerate(zip(found, wanted, strict=True)):
            assert_holds(*pair, f"{where}/{number}")
    else:
        assert found == (pytest.approx(wanted, abs=1e-6) if isinstance(wanted, float) else wanted), where


def test_there_is_a_release_to_open():
    assert RELEASES


def test_its_backup_gives_back_its_records(release, transactional_db, own_storage, cli):
    assert cli("restore", release / "backup.zip").exit_code == 0

    assert_holds(reading.stored(expected(release)["keys"]), expected(release)["stored"])


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("source", ["home", "backup"])
def test_it_opens_whole_and_its_work_goes_on(release, source, database):
    def run(*arguments, **own):
        variables = {
            **os.environ,
            "PYTHONPATH": str(ROOT),
            "DJANGO_SETTINGS_MODULE": "readscale.settings",
            "READSCALE_HOME": "home" if source == "home" else "new",
            "READSCALE_ENCODER": "encoder",
            "DATABASE_URL": "",
            "REDIS_URL": "",
        }
        done = subprocess.run(
            [sys.executable, *arguments], cwd=release, env=variables | own, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    with stack.postgres_server() if database == "postgresql" else nullcontext("") as url:
        if source == "backup":
            run("-m", "readscale", "restore", "backup.zip", DATABASE_URL=url)
        elif url:
            run("-m", "readscale", "backup", "moved.zip")
            run("-m", "readscale", "restore", "moved.zip", DATABASE_URL=url)
        stored, scores, ended = json.loads(run("-c", READ, DATABASE_URL=url))

    assert_holds(stored, expected(release)["stored"])
    # Eight-bit products differ a little between processors.
    assert scores == {
        name: pytest.approx(each, abs=0.05) for name, each in expected(release)["scores"].items()
    }
    assert ended == [["score", "succeeded", 6], ["score", "succeeded", 6], ["train", "succeeded", 0]]
