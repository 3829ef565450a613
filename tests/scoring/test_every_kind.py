"""What holds for a model of any kind."""

import shutil

import numpy as np
import pytest
from django.conf import settings

from scoring.catalog import open_folder
from scoring.errors import Refusal
from scoring.kinds import KINDS
from scoring.manifest import read_manifest
from scoring.training.options import Options
from scoring.training.seen import read_seen, text_digests
from scoring.training.train import train_model
from tests.prompting.parts import tiny_chat_model  # noqa: F401
from tests.rsrs.tiny import tiny_causal  # noqa: F401
from tests.tiny import made_up_examples

RUNTIME = settings.READSCALE_RUNTIME
EXAMPLES = made_up_examples(36)
TEXTS = [each.text for each in made_up_examples(8, seed=1)]
TUNING = {"frozen": 1, "epochs": 1}
SMALL = {
    "embedding-svm": ("tiny_encoder", {}),
    "finetune": ("tiny_encoder", TUNING),
    "roberta-svm": ("tiny_encoder", TUNING),
    "blend": ("tiny_encoder", {"members": "embedding-svm + finetune frozen=1 epochs=1"}),
    "rsrs": ("tiny_causal", {"calibrate": True}),
    "prompt": ("tiny_chat_model", {"shots": 1, "trials": 10}),
}


@pytest.fixture(scope="module", params=KINDS)
def folder(request, tmp_path_factory):
    """A copy of the folder that training wrote, which is then gone."""
    encoder, chosen = SMALL[request.param]
    options = Options(encoder=str(request.getfixturevalue(encoder)), folds=2, settings=chosen)
    written = tmp_path_factory.mktemp("written")
    train_model(request.param, EXAMPLES, written, options, RUNTIME)
    return shutil.move(written, tmp_path_factory.mktemp("moved") / "model")


@pytest.fixture(scope="module")
def scorer(folder):
    return open_folder(folder, RUNTIME, name="ours", version="1")


def test_a_folder_holds_only_json_and_safetensors_and_knows_what_it_saw(folder):
    assert {path.suffix for path in folder.rglob("*") if path.is_file()} == {".json", ".safetensors"}
    assert np.isin(text_digests(each.text for each in EXAMPLES), read_seen(folder)).all()


def test_a_score_is_the_same_alone_and_in_a_batch(scorer):
    alone = [scorer.score([text])[0]["score"] for text in TEXTS]

    assert [each["score"] for each in scorer.score(TEXTS)] == pytest.approx(alone, abs=0.01)


def test_odd_texts_keep_their_places_among_whole_results(scorer):
    texts = ["The dog is big.  We go home.", "", None, "the sea " * 150, "<s> [MASK] \ud800 chat"]

    results = scorer.score(texts)

    assert [each["flags"] for each in results[1:3]] == [["no_words"], ["invalid_text"]]
    assert [(each["start"], each["end"]) for each in results[0]["sentences"]] == [(0, 15), (17, 28)]
    for result in (results[0], results[3]):
        assert 1 <= result["interval"][0] <= result["score"] <= result["interval"][1] <= 6
        assert result["level"]


def test_a_model_that_needs_torch_says_so(folder):
    manifest = read_manifest(folder)

    assert manifest.get("needs_torch", False) == (manifest["kind"] != "embedding-svm")


@pytest.mark.parametrize("kind", KINDS)
def test_an_unknown_setting_is_refused_by_name(kind, tmp_path):
    with pytest.raises(Refusal, match="no setting 'speed'"):
        train_model(kind, EXAMPLES, tmp_path, Options(settings={"speed": 1}), RUNTIME)
