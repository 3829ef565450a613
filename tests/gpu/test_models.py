"""Every kind on a real GPU, with small models of random weights."""

import gc
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
import torch
from django.conf import settings

from scoring.catalog import open_folder
from scoring.errors import Refusal
from scoring.finetuning import tuning
from scoring.manifest import read_manifest
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.prompting.parts import tiny_chat_model  # noqa: F401
from tests.rsrs.tiny import save_language_model, tiny_causal, tiny_masked  # noqa: F401
from tests.tiny import made_up_examples

pytestmark = pytest.mark.gpu

CPU = settings.READSCALE_RUNTIME
GPU = replace(CPU, device="cuda")
EXAMPLES = made_up_examples(120)
TEXTS = [each.text for each in made_up_examples(36, seed=1)]
RECIPES = {
    "frozen": ("embedding-svm", "tiny_encoder", {}),
    "every weight tuned": ("finetune", "tiny_encoder", {"frozen": 0, "rank": 0}),
    "adapters on merged tokens": ("roberta-svm", "tiny_encoder", {"frozen": 1, "rank": 4, "merge": 2}),
    "blend": ("blend", "tiny_encoder", {"members": "embedding-svm + finetune frozen=1 epochs=1"}),
    "masked rsrs": ("rsrs", "tiny_masked", {}),
    "causal rsrs": ("rsrs", "tiny_causal", {}),
    "prompt": ("prompt", "tiny_chat_model", {"shots": 2, "trials": 10}),
}


@pytest.fixture
def train(request, tmp_path_factory):
    def run(kind, encoder, chosen, runtime=GPU, **more):
        encoder = request.getfixturevalue(encoder) if isinstance(encoder, str) else encoder
        folder, options = tmp_path_factory.mktemp("model"), Options(encoder=str(encoder), settings=chosen)
        return folder, train_model(kind, EXAMPLES, folder, options, runtime, **more).out_of_fold

    return run


def scores(folder, runtime, texts=TEXTS):
    return np.array(
        [each["score"] for each in open_folder(folder, runtime, name="a", version="1").score(texts)]
    )


@contextmanager
def room_for(megabytes):
    """No more than this beyond what the process holds."""
    gc.collect()
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + megabytes * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@pytest.mark.parametrize("trained_on", [GPU, CPU], ids=["trained on the GPU", "trained on the CPU"])
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_model_scores_alike_on_both_devices_and_in_any_batch(train, recipe, trained_on):
    folder, _ = train(*RECIPES[recipe], trained_on)

    together = scores(folder, GPU)

    assert together.std() > 0.05
    assert np.abs(together - scores(folder, CPU)).mean() < 0.05
    assert together == pytest.approx([scores(folder, GPU, [text])[0] for text in TEXTS], abs=0.01)


def test_the_papers_recipe_is_the_default_and_learns_as_it_does_on_a_cpu(train):
    labels, chosen = [each.label for each in EXAMPLES], {"epochs": 6, "rate": 3e-4}

    folder, on_gpu = train("finetune", "tiny_encoder", chosen)
    on_cpu = train("finetune", "tiny_encoder", {**chosen, "frozen": 0, "rank": 0}, CPU)[1]
    untuned = train("finetune", "tiny_encoder", {**chosen, "rate": 1e-8})[1]

    manifest = read_manifest(folder)
    assert (manifest["backend"], manifest["recipe"]["frozen"], manifest["recipe"]["rank"]) == (
        "cuda-fp16",
        0,
        0,
    )
    assert np.std(labels - on_gpu) < 0.97 * np.std(labels - untuned)
    assert np.std(labels - on_gpu) == pytest.approx(np.std(labels - on_cpu), rel=0.15)


def test_a_stopped_run_resumes_and_ends_the_same(train, tmp_path, monkeypatch):
    recipe = ("finetune", "tiny_encoder", {"rate": 3e-4})
    unbroken = train(*recipe, replace(GPU, cache=tmp_path))[1]
    monkeypatch.setattr(tuning, "CHECKPOINT_SECONDS", 0)

    def stop_in_the_second_fold(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(*recipe, progress=stop_in_the_second_fold)

    np.testing.assert_allclose(train(*recipe)[1], unbroken, atol=0.02)


def test_a_batch_is_halved_when_the_memory_really_runs_out(train, tmp_path):
    folder, _ = train("rsrs", save_language_model(tmp_path, "bert", width=1024), {})
    roomy, shortages = scores(folder, GPU), torch.cuda.memory_stats()["num_ooms"]

    with room_for(megabytes=64):
        cramped = scores(folder, GPU)

    assert torch.cuda.memory_stats()["num_ooms"] > shortages
    assert cramped == pytest.approx(roomy, abs=0.01)


@pytest.mark.parametrize("kind", ["embedding-svm", "finetune", "rsrs"])
def test_a_model_that_does_not_fit_is_refused(train, tmp_path, kind):
    encoder = save_language_model(tmp_path, "bert", width=4096)

    with room_for(megabytes=64), pytest.raises(Refusal, match="too little free memory for this model"):
        train(kind, encoder, {})
