"""A real chat model: behind `transformers serve`, and in this process."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import requests
from django.conf import settings

from scoring.errors import Refusal
from scoring.manifest import read_manifest
from tests.installation import until
from tests.prompting.parts import train_prompt
from tests.stack import free_port

pytestmark = pytest.mark.starter

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXTS = ["The dog slept.", "Notwithstanding its ramifications, the epistemology remains ostensibly intact."]


@pytest.fixture(scope="module")
def served():
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--host=127.0.0.1"]
    with subprocess.Popen([*command, f"--port={port}", "--device=cpu", "--dtype=float32"]) as server:

        def is_up():
            assert server.poll() is None
            try:
                return requests.get(f"http://127.0.0.1:{port}/health", timeout=30).ok
            except requests.ConnectionError:
                return False

        try:
            until(is_up, 600)
            yield replace(settings.READSCALE_RUNTIME, prompt_url=f"http://127.0.0.1:{port}/v1", prompt_key="")
        finally:
            server.terminate()


def test_a_real_server_s_replies_become_levels(served, tmp_path):
    scorer = train_prompt(tmp_path, served, MODEL, endpoint=True, shots=2, trials=10)

    assert read_manifest(tmp_path)["out_of_fold"]["n"] > 5
    assert all(1 <= result["score"] <= 6 for result in scorer.score(TEXTS))


def test_a_real_server_s_refusal_is_passed_on(served, tmp_path):
    with pytest.raises(Refusal, match="The endpoint answered 404"):
        train_prompt(tmp_path, replace(served, prompt_url=f"{served.prompt_url}/wrong"), MODEL, endpoint=True)


def test_a_hub_model_is_pinned_and_scores_a_text_as_it_does_alone(tmp_path):
    scorer = train_prompt(tmp_path, settings.READSCALE_RUNTIME, MODEL, shots=2, trials=10)

    together = [result["score"] for result in scorer.score(TEXTS)]

    assert together == pytest.approx([scorer.score([text])[0]["score"] for text in TEXTS], abs=0.01)
    assert len(read_manifest(tmp_path)["encoder"]["revision"]) == 40
