import shutil
from dataclasses import replace

import numpy as np
import pytest
from django.conf import settings

from scoring.encoders.backends import open_encoder
from scoring.encoders.source import find_encoder, pin_encoder
from scoring.encoders.torch_encoder import TorchEncoder
from scoring.errors import Refusal
from scoring.runtime import Runtime
from tests.tiny import made_up_examples

RUNTIME = replace(settings.READSCALE_RUNTIME, device="cpu")
TEXTS = [example.text.lower() for example in made_up_examples(40)]


@pytest.fixture
def spec(tiny_encoder):
    return pin_encoder(str(tiny_encoder), 4)


def test_a_shallow_encoder_is_used_whole(spec):
    assert spec.layers == 2


def test_a_vector_does_not_depend_on_its_batch(spec):
    encoder = open_encoder(spec, RUNTIME)
    alone = np.concatenate([encoder.encode([text]).vectors for text in TEXTS])

    np.testing.assert_allclose(encoder.encode(TEXTS).vectors, alone, atol=1e-5)


def test_onnx_agrees_with_the_torch_path_that_a_gpu_runs(spec, tiny_encoder):
    exact = TorchEncoder(tiny_encoder, spec, "cpu").encode(TEXTS).vectors
    quantised = open_encoder(spec, RUNTIME).encode(TEXTS).vectors

    assert np.abs(quantised - exact).mean() < 0.15 * exact.std(axis=0).mean()


def test_the_end_of_a_text_past_the_window_counts(spec):
    start = "the dog " * 100
    vectors, tokens = open_encoder(spec, RUNTIME).encode([start + "a " * 300, start + "z " * 300])

    assert tokens.min() > 900
    assert np.abs(vectors[0] - vectors[1]).max() > 0.05


def test_a_prepared_encoder_needs_no_source(spec):
    expected = open_encoder(spec, RUNTIME).encode(TEXTS).vectors

    np.testing.assert_array_equal(
        open_encoder(replace(spec, id="gone"), RUNTIME).encode(TEXTS).vectors, expected
    )


def test_a_named_folder_stands_in_for_a_download(spec, tiny_encoder):
    on_hub = replace(spec, id="some/encoder", revision="0" * 40)

    assert find_encoder(on_hub, replace(RUNTIME, encoder_folder=tiny_encoder)) == tiny_encoder


def test_a_folder_with_other_weights_is_refused(spec, tiny_encoder, tmp_path):
    other = shutil.copytree(tiny_encoder, tmp_path / "other")
    with (other / "model.safetensors").open("ab") as weights:
        weights.write(b"0")

    with pytest.raises(Refusal, match="not the one that this model was trained on"):
        find_encoder(replace(spec, id=str(other)), RUNTIME)
    with pytest.raises(Refusal, match="is not a copy of"):
        find_encoder(replace(spec, revision="0" * 40), replace(RUNTIME, encoder_folder=other))


def test_a_folder_without_weights_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"lacks .*model\.safetensors"):
        pin_encoder(str(tmp_path), 4)


@pytest.mark.parametrize("variable", ["READSCALE_DEVICE", "READSCALE_THREADS"])
def test_a_bad_setting_is_named(variable):
    with pytest.raises(Refusal, match=variable):
        Runtime.from_variables({variable: "many"})
