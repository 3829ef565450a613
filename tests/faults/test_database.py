import errno
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.faults.conftest import (
    BOTH_MODES,
    RESUMES_WITHIN,
    TEXTS,
    check_one_version,
    check_results,
    held_job,
    held_training,
    rating_all_along,
)
from tests.installation import until

pytestmark = pytest.mark.slow

AWAY = "The database is busy or away"


@pytest.mark.parametrize("by", [signal.SIGINT, signal.SIGQUIT], ids=["stopped", "crashed"])
def test_postgresql_restarts(site, hold, by):
    site.start("--processes", 1)
    with rating_all_along(site):
        job = held_job(site, in_scoring := hold(TEXTS[15]))
        training = held_training(site, in_training := hold())

        site.postgres.stop(by)
        in_scoring.opened.set()
        refused = site.admin.post("jobs/", json={"kind": "score", "texts": TEXTS})
        assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
        until(lambda: '"OperationalError"' in site.logs or '"InterfaceError"' in site.logs)
        site.postgres.start()
        in_training.opened.set()

        until(lambda: site.admin.get("jobs/").ok)
        site.admin.ended(job, RESUMES_WITHIN)
    check_results(site, job)
    check_one_version(site, training)


class TestFullDisk:
    @pytest.fixture
    def disk(self):
        with tempfile.TemporaryDirectory(prefix="readscale-disk-") as folder:
            if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder]).returncode:
                pytest.skip("A small disk needs the right to mount a tmpfs.")
            yield Path(folder)
            subprocess.run(["umount", "--lazy", folder], check=True)

    @BOTH_MODES
    def test_callers_are_told_and_work_goes_on_once_there_is_room(self, site, hold, disk):
        site.start("--queue", "score")
        # Its results take several times the room of its texts, and more than the databases have spare.
        large = [f"{'Go on. ' * 30}It is night {number}." for number in range(4000)]
        with rating_all_along(site):
            traps = [hold(text) for text in TEXTS[:2]]
            for trap in traps:
                site.admin.submit([trap.text], model="slow", language="en")
                assert trap.sprung.wait(180)
            job = site.admin.submit(large, language="en")

            with pytest.raises(OSError) as full, (disk / "filler").open("wb", buffering=0) as filler:
                while True:
                    filler.write(bytes(2**20))
            assert full.value.errno == errno.ENOSPC
            for trap in traps:
                trap.opened.set()

            refused = site.admin.post("jobs/", json={"kind": "score", "texts": large * 10})
            assert (refused.status_code, "disk" in refused.json()["detail"]) == (507, True)
            until(lambda: "met a full disk" in site.logs or AWAY in site.logs)
            assert site.admin.call(f"jobs/{job}/")["finished_at"] is None

            (disk / "filler").unlink()
            site.admin.ended(job, RESUMES_WITHIN)
        results = site.admin.results(job)
        assert [each["sentences"][-1]["end"] for each in results] == [len(text) for text in large]
        assert {site.admin.ended(each["id"])["state"] for each in site.admin.rows("jobs/")} == {"succeeded"}
