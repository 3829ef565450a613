import json
import math

import numpy as np
import pytest
from django.conf import settings

from scoring.catalog import open_folder
from scoring.manifest import read_manifest
from scoring.weights import read_weights, write_weights


def test_a_folder_of_format_1_gives_the_scores_that_its_numbers_mean(tiny_model, tmp_path):
    """Its two support vectors lie along the one feature that counts here: the log of the number of words."""
    manifest, width = read_manifest(tiny_model), len(read_weights(tiny_model / "head.safetensors")["centre"])
    words = np.eye(width, dtype=np.float32)[32]
    old = {
        "format": 1,
        "kind": "embedding-svm",
        "scale": "cefr",
        "encoder": {name: manifest["encoder"][name] for name in ("id", "revision", "digest", "layers")},
        "backend": "onnx-int8",
        "languages": {"en": 30, "fr": 30},
        "on_passages": False,
        "svr": {"intercept": 2.5, "gamma": 0.4, "between_languages": 0.75},
        "margins": {"*": [-0.5, 0.75]},
        "stretch": None,
    }
    weights = {
        "centre": 0 * words,
        "factor": words,
        "support": np.outer([0.5, 3], words).astype(np.float16),
        "support_languages": np.array([0, 1], np.uint8),
        "coefficients": np.array([-1, 2], np.float32),
    }
    (tmp_path / "manifest.json").write_text(json.dumps(old))
    write_weights(tmp_path / "head.safetensors", weights)
    expected = 2.5 - math.exp(-0.4 * (math.log(3) - 0.5)) + 0.75 * 2 * math.exp(-0.4 * (3 - math.log(3)))

    scorer = open_folder(tmp_path, settings.READSCALE_RUNTIME, name="old", version="1")
    [result] = scorer.score(["We go home."], ["en"])

    assert [result["score"], *result["interval"]] == pytest.approx(
        expected + np.array([0, -0.5, 0.75]), abs=1e-3
    )
