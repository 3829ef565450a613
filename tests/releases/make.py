"""Write this release's data folder and its backup, for later releases to open: `python -m tests.releases.make`.

All texts, names and judgements are made up. Run it when a release's migrations are final, and never again
for that release.
"""

import json
import os
import shutil
import sys
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory


def main(target):
    if target.exists():
        sys.exit(
            f"{target} exists. Raise the version in pyproject.toml, or delete it if it was never released."
        )
    with TemporaryDirectory() as scratch, chdir(scratch):
        os.environ.update(
            DJANGO_SETTINGS_MODULE="readscale.settings",
            READSCALE_HOME=f"{scratch}/release/home",
            READSCALE_CACHE=f"{scratch}/cache",
            READSCALE_KEEP_JOB_DAYS="0",
            READSCALE_DEVICE="cpu",
            **dict.fromkeys(["DATABASE_URL", "REDIS_URL", "READSCALE_STORAGE", "READSCALE_PUBLIC_URL"], ""),
        )
        from readscale.database import open_database

        open_database()
        with chdir("release"):
            write()
        shutil.copytree("release", target, ignore=shutil.ignore_patterns("secret-key", "*.lock", "training"))
    print(f"Wrote {target}.")


def write():
    from django.db import connection

    from readscale.backups.making import back_up
    from tests.releases import reading, story

    keys = story.tell()
    found = {"keys": keys, "stored": reading.stored(keys), "scores": reading.scores()}
    Path("expected.json").write_text(json.dumps(found, ensure_ascii=False) + "\n", encoding="utf-8")
    back_up(Path("backup.zip"))
    connection.close()


if __name__ == "__main__":
    main(Path(__file__).absolute().with_name(version("readscale")))
