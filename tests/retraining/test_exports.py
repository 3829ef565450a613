import io
import json
import shutil
import zipfile

import pytest

import readscale
from workers.services import versions

TEXT = "We eat notwithstanding the dog."


def test_an_exported_folder_scores_alike_without_its_installation(
    api, cli, add_labels, train, correction, tmp_path, monkeypatch
):
    texts = add_labels(40, shift=1)
    version = train(correction)
    expected = versions.open_scorer("ours").score([TEXT])
    cli("model", "export", "ours", tmp_path / "copied")
    zipfile.ZipFile(io.BytesIO(b"".join(api.get(f"/api/v1/versions/{version.pk}/export/")))).extractall(
        tmp_path
    )
    shutil.rmtree(version.path), shutil.rmtree(versions.find_version("general").path)
    monkeypatch.setenv("READSCALE_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.chdir(tmp_path)

    assert readscale.score([TEXT], model=tmp_path / "ours-1") == expected
    for path in ("copied", "./ours-1", tmp_path / "copied"):
        assert [
            json.loads(cli("score", "--model", path, "--text", TEXT, "--format", "jsonl").stdout)
        ] == expected
    assert not (tmp_path / "elsewhere").exists()
    content = b"".join(path.read_bytes() for path in (tmp_path / "copied").rglob("*.*")).lower()
    assert not [each for each in texts if each.content.lower().encode() in content]


def test_an_export_overwrites_nothing(cli, publish, tmp_path):
    publish("ours")
    (tmp_path / "notes.txt").write_text("Mine.")

    assert "exists already" in cli("model", "export", "ours", tmp_path).stderr
    assert "exists already" in cli("model", "export", "ours", tmp_path / "notes.txt").stderr
    assert "built in" in cli("model", "export", "fast", tmp_path / "new").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("manifest.json", ""),
        ("manifest.json", "[]"),
        ("manifest.json", '{"format": 2}'),
        ("head.safetensors", "x"),
        ("version.json", "{"),
    ],
)
def test_a_damaged_folder_is_refused(tiny_model, tmp_path, name, content):
    folder = shutil.copytree(tiny_model, tmp_path / "copy")
    (folder / name).write_text(content)

    with pytest.raises(readscale.Refusal, match="copy"):
        readscale.score([TEXT], model=folder)
