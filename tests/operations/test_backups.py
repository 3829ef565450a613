import json
import stat
import threading
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotations.models import AuditEntry, Dataset, Rating, Text
from readscale.backups import archive, making, schema, sqlite
from readscale.backups.engines import engine
from readscale.backups.making import back_up
from readscale.backups.restoring import restore
from scoring.errors import Refusal
from tests.operations.conftest import files_under
from workers import storage
from workers.services import pruning, scores

pytestmark = pytest.mark.django_db(transaction=True)

ODD = 'Tab\t, lines\r\n\v\f\b\x85\u2028, \\N, \\., \\\\t, %s, {0}, "é" and 🐕\\'


@pytest.fixture
def filled(own_storage, dataset, admin_user, add_version):
    text = Text.objects.create(
        dataset=dataset, content=ODD, context="\\N", extra={ODD: [ODD]}, label=0.1 + 0.2
    )
    Text.objects.create(dataset=dataset, content="Deleted, and its id is spent.").delete()
    Rating.objects.create(
        text=text, rater=admin_user, level=3, created_at=datetime(2026, 1, 2, 3, 4, 5, 600, UTC)
    )
    scores.start_job(["A NUL \0 and half of \ud83d."], owner=admin_user, model="length")
    return add_version()


@pytest.fixture
def backup(filled, tmp_path):
    back_up(tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def everything():
    return {
        model: [
            [bytes(each) if isinstance(each, memoryview) else each for each in row]
            for row in model.objects.order_by("pk").values_list()
        ]
        for model in apps.get_models(include_auto_created=True)
        if model not in (AuditEntry, Permission, ContentType)
    }


def empty(folder):
    call_command("flush", interactive=False, verbosity=0)
    for place in folder.glob("models/*"):
        storage.delete(f"models/{place.name}")


def rewritten(backup, change):
    """A copy whose members `change` has altered, with true checksums."""
    with ZipFile(backup) as source:
        members = {name: source.read(name) for name in source.namelist()}
    contents = json.loads(members[archive.CONTENTS])
    change(members, contents)
    with ZipFile(backup.with_name("other.zip"), "w") as target:
        for name, content in (members | {archive.CONTENTS: json.dumps(contents)}).items():
            target.writestr(name, content)
    return backup.with_name("other.zip")


def test_everything_comes_back_as_it_was(backup, own_storage, cli):
    rows, files, last = everything(), files_under(own_storage), Text.objects.get().pk
    empty(own_storage)

    assert "texts: 1, ratings: 1, model versions: 1" in cli("restore", backup).output

    assert (everything(), files_under(own_storage)) == (rows, files)
    assert Text.objects.create(dataset=Dataset.objects.get(), content="New.").pk == last + 2
    assert AuditEntry.objects.latest("pk").subject == "backup.zip"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(
    content=st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("\\N.t\n\t")),
    label=st.none() | st.floats(allow_nan=False),
    number=st.integers(-(2**63), 2**63 - 1),
)
def test_any_value_survives(dataset, tmp_path, content, label, number):
    kinds = {"id": "BigIntegerField", "content": "TextField", "label": "FloatField"}
    table = schema.Table("sample", kinds, "id", counts_ids=False)
    schema.ask(
        "CREATE TEMPORARY TABLE IF NOT EXISTS sample (id bigint, content text, label double precision)"
    )
    schema.ask("DELETE FROM sample")
    schema.ask("INSERT INTO sample VALUES (%s, %s, %s)", number, content, label)

    with (tmp_path / "rows").open("wb") as stream:
        engine().dump(table, stream)
    with (tmp_path / "rows").open("rb") as stream:
        engine().load(table, stream)

    assert schema.ask("SELECT * FROM sample") == [(number, content, label)] * 2


def test_sqlite_can_carry_every_kind_of_column():
    assert {kind for table in schema.tables_of(apps) for kind in table.columns.values()} <= set(
        sqlite.CONVERSIONS
    )


def test_the_file_is_private_has_no_logins_and_is_never_overwritten(backup, cli):
    before = backup.read_bytes()

    assert "exists already" in cli("backup", backup).output
    assert "Cannot write" in cli("backup", backup.parent / "no" / "folder.zip").output
    assert (backup.read_bytes(), stat.S_IMODE(backup.stat().st_mode)) == (before, 0o600)
    assert not any("session" in name for name in ZipFile(backup).namelist())


def meanwhile(monkeypatch, work):
    """Do some work on another connection, once, after a backup has begun."""
    copy_model, waiting = making._copy_model, [work]

    def copying(*arguments):
        if waiting:
            thread = threading.Thread(target=lambda: (waiting.pop()(), connection.close()))
            thread.start()
            thread.join()
        return copy_model(*arguments)

    monkeypatch.setattr(making, "_copy_model", copying)


def test_it_shows_one_moment_and_keeps_no_writer_waiting(filled, dataset, monkeypatch, tmp_path):
    meanwhile(monkeypatch, lambda: Text.objects.create(dataset=dataset, content="Later."))

    back_up(tmp_path / "backup.zip")

    assert Text.objects.count() == 2
    assert b"Later" not in ZipFile(tmp_path / "backup.zip").read("tables/annotations_text.tsv")


def test_a_version_that_is_pruned_meanwhile_is_not_missed(filled, add_version, monkeypatch, tmp_path):
    second = add_version()
    meanwhile(monkeypatch, lambda: pruning.prune(second))

    assert list(back_up(tmp_path / "backup.zip")["models"]) == [filled.folder]


def test_lost_model_files_fail_the_command_but_not_the_backup(filled, cli, tmp_path):
    storage.delete(filled.folder)

    result = cli("backup", tmp_path / "backup.zip")

    assert (result.exit_code, "lacks the files of ours@1" in result.output) == (1, True)
    assert b"Tab" in ZipFile(tmp_path / "backup.zip").read("tables/annotations_text.tsv")


@pytest.mark.slow
def test_data_and_files_that_are_there_stay(backup, filled, own_storage):
    rows = everything()
    with pytest.raises(Refusal, match=r"holds data.*--replace"):
        restore(backup)
    assert everything() == rows

    call_command("flush", interactive=False, verbosity=0)
    (own_storage / filled.folder / "manifest.json").write_text("{}")
    with pytest.raises(Refusal, match=r"differs.*--replace"):
        restore(backup)
    assert not Text.objects.exists()
    assert (own_storage / filled.folder / "manifest.json").read_text() == "{}"


def escaping(members, contents):
    [(place, files)] = contents["models"].items()
    files.append("../../escaped")
    members[f"{place}/../../escaped"] = b"x"


def test_a_foreign_or_unsafe_backup_is_refused(backup, own_storage):
    changes = [
        (lambda members, contents: contents.update(format=archive.FORMAT + 1), "newer release"),
        (lambda members, contents: contents["migrations"].append("workers.9999_later"), "newer release"),
        (escaping, "unsafe path"),
        (lambda members, contents: members.update({"/absolute": b""}), "unsafe path"),
        (lambda members, contents: contents["models"].update({"secret-key": []}), "unsafe path"),
        (lambda members, contents: members.pop("tables/annotations_rating.tsv"), "lacks"),
        (lambda members, contents: contents["tables"].pop("annotations_token"), "lacks"),
        (
            lambda members, contents: contents["tables"]["annotations_text"]["columns"].append('"; --'),
            "columns",
        ),
        (lambda members, contents: contents.clear(), "no Readscale backup"),
    ]
    empty(own_storage)

    for change, cause in changes:
        with pytest.raises(Refusal, match=cause):
            restore(rewritten(backup, change))
    assert (Text.objects.count(), files_under(own_storage)) == (0, {})


@pytest.mark.parametrize(
    ("table", "old", "new", "cause"),
    [
        ("workers_modelversion", b"models/", b"../", "unsafe path"),
        ("annotations_rating", b"\t", b"000000\t", "refused it"),
    ],
)
def test_rows_that_fail_halfway_change_nothing(backup, own_storage, monkeypatch, table, old, new, cause):
    def change(members, contents):
        members[f"tables/{table}.tsv"] = members[f"tables/{table}.tsv"].replace(old, new, 2)

    monkeypatch.setattr(engine(), "is_in_use", lambda: False)
    Text.objects.update(context="Changed since.")
    before = everything(), files_under(own_storage)

    with pytest.raises(Refusal, match=f"Nothing was restored.*{cause}"):
        restore(rewritten(backup, change), overwrite=True)

    assert (everything(), files_under(own_storage)) == before


def test_it_may_have_been_packed_again(backup):
    repacked = rewritten(backup, lambda members, contents: members.update({"tables/": b"", ".DS_Store": b""}))

    with archive.opened(repacked) as (_, contents):
        assert contents["tables"]["annotations_text"]["rows"] == 1


def test_a_cut_or_damaged_file_is_refused(backup, tmp_path):
    whole, member = backup.read_bytes(), ZipFile(backup).getinfo("tables/annotations_text.tsv")
    inside = member.header_offset + 100
    flipped = whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :]

    for content in (b"", whole[:-1], whole[: len(whole) // 2], whole.replace(b"\n", b"\r\n"), flipped):
        backup.write_bytes(content)
        with pytest.raises(Refusal, match="cut short, damaged"):
            restore(backup)
    for path in (tmp_path, Path(tmp_path, "none.zip")):
        with pytest.raises(Refusal, match="Check the path"):
            restore(path)
