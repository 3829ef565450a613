import pytest


@pytest.fixture(autouse=True)
def no_hub(monkeypatch, tmp_path):
    """The stand-in versions name a real encoder, which nothing here may fetch."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
