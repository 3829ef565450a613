"""Backups and migrations between whole installations."""

from contextlib import nullcontext

import pytest

from tests import stack
from tests.installation import Command, installation

pytestmark = pytest.mark.slow

FIRST_RELEASE = """
from django.core.management import call_command
for app in ("workers", "annotations"):
    call_command("migrate", app, "0001", verbosity=0)
"""


def refusal(site, *arguments):
    command = site.launch("readscale", *arguments)
    assert command.process.wait(180) == 1
    return command.output


def test_a_running_service_moves_to_postgresql_and_back(tmp_path):
    with installation() as laptop, installation(scaled=True) as server:
        laptop.serve()
        first = laptop.admin.submit(["The dog slept."])
        results = laptop.admin.results(first)
        laptop.run("backup", tmp_path / "there.zip")
        assert "Stop it" in refusal(laptop, "restore", "--replace", tmp_path / "there.zip")
        laptop.kill()

        server.run("restore", "--replace", tmp_path / "there.zip")
        server.serve(READSCALE_WEB_PROCESSES="1")
        server.admin.headers = laptop.admin.headers
        assert server.admin.results(first) == results
        waiting = server.admin.submit(["The dog slept."])
        server.run("backup", tmp_path / "back.zip")
        assert "Stop it" in refusal(server, "restore", "--replace", tmp_path / "back.zip")

        laptop.run("restore", "--replace", tmp_path / "back.zip")
        laptop.serve()
        assert (waiting, laptop.admin.results(waiting)) == (first + 1, results)


def test_an_older_database_is_backed_up_as_it_is_and_migrated_on_restoring(tmp_path):
    with installation() as old, stack.postgres_server() as url:
        old.python(FIRST_RELEASE)
        before = (old.home / "readscale.sqlite3").read_bytes()

        old.run("backup", tmp_path / "old.zip")
        old.run("restore", tmp_path / "old.zip", DATABASE_URL=url)

        assert (old.home / "readscale.sqlite3").read_bytes() == before
        assert old.admin.token[:10] in old.run("token", "admin", "--list", DATABASE_URL=url)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_processes_that_start_at_once_all_migrate_safely(tmp_path, database):
    with stack.postgres_server() if database == "postgresql" else nullcontext("") as url:
        shared = {"DJANGO_SETTINGS_MODULE": "readscale.settings", "DATABASE_URL": url, "REDIS_URL": ""}
        commands = [
            Command(
                ["readscale", "user", "add", f"client-{number}", "--role", "client"],
                {**shared, "READSCALE_HOME": str(tmp_path / f"host-{number if url else 0}")},
                tmp_path / f"{number}.log",
            )
            for number in range(4)
        ]

        assert [each.process.wait(240) for each in commands] == [0] * 4, [each.output for each in commands]
