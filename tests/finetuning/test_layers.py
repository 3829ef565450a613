import shutil

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from scoring.encoders.source import pin_encoder
from scoring.encoders.torch_encoder import TorchEncoder
from scoring.encoders.windows import WindowCutter
from scoring.errors import Refusal
from scoring.finetuning.layers import Tower, Trunk, merge_tokens
from scoring.finetuning.settings import Recipe, Settings
from scoring.finetuning.tuning import rate_factor, schedule

TEXTS = ["the dog.", "a much longer sentence about the sea.", "we go home."]
SHAPE = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3, "initializer_range": 0.2}


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta", "distilbert", "mpnet"])
@pytest.mark.parametrize(("frozen", "rank"), [(0, 0), (2, 4)])
def test_an_untuned_tower_on_its_trunk_is_the_whole_encoder(tiny_encoder, tmp_path, family, frozen, rank):
    inner = {"hidden_dim" if family == "distilbert" else "intermediate_size": 48}
    config = transformers.AutoConfig.for_model(family, vocab_size=80, **SHAPE, **inner)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    shutil.copy(tiny_encoder / "tokenizer.json", tmp_path)
    tower = Tower(tmp_path, 3, Recipe(frozen, rank, merge=1, epochs=1, rate=1, batch=1), "cpu")
    tower.draw_adapters([0])

    vectors = tower.embed(Trunk(tmp_path, frozen, "cpu")(WindowCutter(tmp_path)(TEXTS)[0]))

    np.testing.assert_allclose(
        vectors, TorchEncoder(tmp_path, pin_encoder(str(tmp_path), 3), "cpu").encode(TEXTS).vectors, atol=3e-3
    )
    assert {layer for _, layer in tower.tuned_by_layer()} == set(range(frozen, 3))


@given(st.integers(2, 40), st.integers(1, 6), st.integers(0, 5))
def test_merging_averages_runs_and_keeps_the_opening_token(length, size, offset):
    offset %= size
    cuts = [0, 1, *range(1 + size - offset, length, size), length]

    merged = merge_tokens(torch.arange(float(length))[:, None], size, offset)

    assert merged[:, 0].tolist() == pytest.approx([(cuts[i] + end - 1) / 2 for i, end in enumerate(cuts[1:])])


def test_the_rates_and_the_schedule_are_the_papers():
    assert [rate_factor(layer, 12) for layer in range(12)] == [1] * 4 + [2.5] * 4 + [5] * 4
    assert [schedule(step, 450) for step in (0, 24, 49, 250, 450)] == pytest.approx([0.02, 0.5, 1, 0.5, 0])


def test_a_gpu_gets_the_papers_recipe_and_a_cpu_shares_the_lower_layers():
    on_cpu = Settings().recipe(12, "cpu", passages=False)

    assert Settings().recipe(12, "cuda", passages=True) == Recipe(0, 0, 1, epochs=3, rate=1e-5, batch=16)
    assert Settings(frozen=0, rank=0).recipe(12, "cpu", passages=True) == Settings().recipe(12, "cuda", True)
    assert (on_cpu.frozen, on_cpu.merge) == (8, 1)


@pytest.mark.parametrize(
    ("settings", "cause"), [({"frozen": 12}, "at most 11"), ({"frozen": 0, "merge": 2}, "merged")]
)
def test_an_impossible_recipe_is_refused(settings, cause):
    with pytest.raises(Refusal, match=cause):
        Settings(**settings).recipe(12, "cpu", passages=True)
