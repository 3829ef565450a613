import errno

import pytest
from django.core.files.storage import FileSystemStorage

from readscale import environment
from readscale.serving.upkeep import clear_cache
from scoring.errors import Refusal
from tests.installation import installation
from tests.operations.conftest import files_under
from tests.tiny import made_up_examples
from workers import storage
from workers.models import ModelVersion
from workers.services import pruning, versions


def keys(bucket):
    return sorted(each.key for each in bucket.objects.all())


def test_a_version_on_s3_is_fetched_once(on_s3, add_version, settings):
    version = add_version("أخبار")

    assert keys(on_s3) == [
        f"readscale/{version.folder}/{name}" for name in ("manifest.json", "member-0/head.safetensors")
    ]
    assert files_under(version.path)["member-0/head.safetensors"] == bytes(range(256))
    on_s3.objects.delete()
    assert version.path.is_relative_to(settings.READSCALE_RUNTIME.cache)
    assert len(files_under(version.path)) == 2


def test_a_broken_fetch_leaves_no_copy(on_s3, add_version, monkeypatch):
    version, opened = add_version(), storage.opened
    with monkeypatch.context() as patch:
        patch.setattr(storage, "opened", lambda name: opened(name.replace("head", "lost")))
        with pytest.raises(storage.Unavailable, match="READSCALE_STORAGE"):
            files_under(version.path)

    assert len(files_under(version.path)) == 2


def test_a_version_that_is_being_deleted_is_not_fetched(on_s3, add_version):
    version = add_version()
    on_s3.Object(f"readscale/{version.folder}/manifest.json").delete()

    with pytest.raises(Refusal, match="not in storage"):
        files_under(version.path)


def test_pruning_reaches_the_bucket_and_then_other_hosts(on_s3, add_version, monkeypatch):
    first, second = add_version(), add_version()
    copies = first.path, second.path

    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(storage, "forget_copy", lambda place: None)
        pruning.prune(second)
    clear_cache()

    assert all(first.folder in key for key in keys(on_s3))
    assert [copy.exists() for copy in copies] == [True, False]


def test_a_half_written_version_is_not_published(own_storage, add_version, monkeypatch):
    save, saved = FileSystemStorage._save, []

    def filling(self, name, content):
        if saved:
            raise OSError(errno.ENOSPC, "No space left on device")
        saved.append(name)
        return save(self, name, content)

    monkeypatch.setattr(FileSystemStorage, "_save", filling)
    with pytest.raises(storage.Unavailable, match="No space"):
        add_version()

    assert saved[0].endswith("head.safetensors")
    assert not ModelVersion.objects.exists()
    assert list((own_storage / "models").iterdir()) == []


def test_a_version_that_is_refused_late_leaves_no_files(own_storage, add_version, monkeypatch):
    def refuse(*arguments, **options):
        raise Refusal("Too late.")

    monkeypatch.setattr(versions, "make_live", refuse)
    with pytest.raises(Refusal, match="Too late"):
        add_version()

    assert not ModelVersion.objects.exists()
    assert files_under(own_storage) == {}


@pytest.mark.parametrize(
    "place", ["s3://key:hidden@bucket", "s3://", "s3://bucket/../up", "ftp://x", "/not/mounted"]
)
def test_a_bad_place_is_refused_by_name(monkeypatch, place):
    monkeypatch.setenv("READSCALE_STORAGE", place)

    with pytest.raises(Refusal, match=r"^READSCALE_STORAGE") as refusal:
        environment.storage()
    assert "hidden" not in str(refusal.value)


@pytest.mark.slow
def test_hosts_that_share_only_servers_share_their_models(s3, tiny_encoder, tmp_path):
    def host(name):
        return {"READSCALE_HOME": str(tmp_path / name), "READSCALE_SECRET_KEY": "made up " * 8}

    rows = "".join(f"{each.text},{each.label}\n" for each in made_up_examples(40))
    with installation(scaled=True) as site:
        keyless = site.launch("readscale", "serve", "--port", 0)
        assert keyless.process.wait(120) == 1
        assert "READSCALE_SECRET_KEY" in keyless.output
        site.worker("--processes", 1, **host("worker"))
        site.serve(READSCALE_WEB_PROCESSES="1", **host("web"))
        file = {"file": ("rows.csv", f"text,label\n{rows}")}
        assert site.admin.post("imports/", data={"dataset": "pilot"}, files=file).ok

        recipe = {"kind": "embedding-svm", "dataset": "pilot", "encoder": str(tiny_encoder)}
        assert site.admin.ended(site.admin.call("models/ours/train/", recipe)["id"], 400)["error"] is None
        at_once = site.admin.call("score/", {"texts": ["The dog is big."], "model": "ours"})["results"]

        assert site.admin.results(site.admin.submit(["The dog is big."], model="ours")) == at_once
        assert not list(tmp_path.glob("*/models"))
        site.run("backup", tmp_path / "backup.zip")

    with installation(default_model=None, READSCALE_STORAGE="") as laptop:
        laptop.run("restore", "--replace", tmp_path / "backup.zip")
        [folder] = (laptop.home / "models").iterdir()

        assert files_under(folder) == {
            each.key.partition(f"{folder.name}/")[2]: each.get()["Body"].read() for each in s3.objects.all()
        }
