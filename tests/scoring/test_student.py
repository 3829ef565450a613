import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from django.conf import settings
from scipy.spatial.distance import pdist

from benchmarks.distil import student
from scoring.catalog import open_folder
from scoring.encoders.backends import open_encoder
from scoring.encoders.network import load_network
from scoring.encoders.source import pin_encoder
from scoring.encoders.student import FILE, pin_student, write_student
from scoring.encoders.torch_encoder import TorchEncoder
from scoring.encoders.windows import WindowCutter
from scoring.errors import Refusal
from scoring.training.examples import Base
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.tiny import made_up_examples

RUNTIME = replace(settings.READSCALE_RUNTIME, device="cpu")
TEXTS = [example.text.lower() for example in made_up_examples(40)]


@pytest.fixture(scope="module")
def taught(tiny_encoder, tmp_path_factory):
    """A student's file, and what it missed of a made-up teacher before and after its lessons."""
    torch.manual_seed(0)
    source = replace(pin_encoder(str(tiny_encoder), 2), pooled=2, smoothed=False)
    network, ids = load_network(tiny_encoder, source), torch.randint(4, 30, (200, 12))
    batches = list(zip(ids.split(20), torch.randn(30, 16)[ids].split(20), strict=True))
    student.narrow(network, batches, neurons=40)
    student.project(network, batches)
    before = student.unexplained(network, batches)
    list(student.train(network, batches * 10, 100, rate=0.01))
    path = tmp_path_factory.mktemp("student") / FILE
    write_student(path, source, student.weights(network))
    return path, network, before, student.unexplained(network, batches)


@pytest.fixture
def model(taught, tmp_path):
    copy = shutil.copy(taught[0], tmp_path)
    (tmp_path / "model").mkdir()
    train_model("embedding-svm", made_up_examples(60), tmp_path / "model", Options(encoder=copy), RUNTIME)
    (tmp_path / FILE).unlink()
    return tmp_path / "model"


def scores(folder):
    return [each["score"] for each in open_folder(folder, RUNTIME, name="own", version="1").score(TEXTS)]


def test_lessons_bring_a_student_closer_to_its_teacher(taught):
    *_, before, after = taught

    assert after < 0.9 * before


def test_both_backends_keep_the_distances_of_the_network_that_was_trained(taught, tiny_encoder):
    path, network, *_ = taught
    windows, _ = WindowCutter(tiny_encoder)(TEXTS[:4])
    trained = torch.cat([network(input_ids=torch.tensor([each])) for each in windows]).detach().numpy()

    for encoder in (
        TorchEncoder(tiny_encoder, pin_student(path), "cpu"),
        open_encoder(pin_student(path), RUNTIME),
    ):
        np.testing.assert_allclose(pdist(encoder.encode(TEXTS[:4]).vectors), pdist(trained), rtol=0.1)


def test_a_model_and_its_correction_each_carry_one_copy_of_the_student(model, tmp_path):
    harder = [replace(each, label=min(each.label + 1, 6)) for each in made_up_examples(60, seed=1)]
    (tmp_path / "ours").mkdir()
    train_model("embedding-svm", harder, tmp_path / "ours", Options(), RUNTIME, base=Base(model, "own", "1"))
    before = scores(model)
    shutil.rmtree(model)

    assert len(list((tmp_path / "ours").rglob(FILE))) == 1
    assert np.mean(scores(tmp_path / "ours")) > np.mean(before) + 0.3


def test_a_changed_student_is_refused(model):
    with (model / FILE).open("ab") as file:
        file.write(b"0")

    with pytest.raises(Refusal, match="missing or changed"):
        scores(model)


def test_other_weights_are_not_taken_for_a_student(tiny_encoder):
    with pytest.raises(Refusal, match=r"not a model's student\.safetensors"):
        pin_student(tiny_encoder / "model.safetensors")
