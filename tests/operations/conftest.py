import os
from dataclasses import replace

import pytest

from readscale import environment
from scoring.manifest import write_manifest
from tests.tiny import publish_version


@pytest.fixture
def own_storage(settings, tmp_path):
    """An empty folder as the models' storage."""
    (folder := tmp_path / "storage").mkdir()
    own = {"BACKEND": "django.core.files.storage.FileSystemStorage", "OPTIONS": {"location": folder}}
    settings.STORAGES = {**settings.STORAGES, "default": own}
    return folder


@pytest.fixture
def s3(monkeypatch, tmp_path):
    """A local S3 server with one bucket. The variables that it gives keep boto from looking anywhere else."""
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    variables = {
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "AWS_MAX_ATTEMPTS": "1",
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
        "READSCALE_STORAGE": "s3://made-up/readscale",
    }
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
    bucket = boto3.Session().resource("s3").create_bucket(Bucket="made-up")
    yield bucket
    bucket.objects.delete()  # Every server of this process shows the same buckets.
    server.stop()


@pytest.fixture
def on_s3(s3, settings, tmp_path):
    """This process keeps its models there, and starts with no copies."""
    settings.STORAGES = {**settings.STORAGES, "default": environment.storage()}
    settings.READSCALE_RUNTIME = replace(settings.READSCALE_RUNTIME, cache=tmp_path / "cache")
    return s3


@pytest.fixture
def add_version(db, tmp_path):
    """Publish a folder that nothing will score with."""

    def add(name="ours"):
        (folder := tmp_path / "finished" / "member-0").mkdir(parents=True)
        (folder / "head.safetensors").write_bytes(bytes(range(256)))
        write_manifest(folder.parent, {"kind": "embedding-svm", "scale": "cefr", "needs_torch": True})
        return publish_version(name, folder.parent)

    return add


def files_under(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
