"""Nothing that is stored or sent is unpickled or run."""

import ast
import json
from pathlib import Path

import pytest
from celery.beat import PersistentScheduler
from celery.utils.imports import symbol_by_name
from django.conf import settings

from scoring.encoders.source import FILES, pin_encoder
from scoring.errors import Refusal
from workers.tasks import app

ROOT = Path(__file__).parents[2]
UNPICKLERS = {"pickle", "cloudpickle", "dill", "joblib", "shelve"}


def faults_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (
                [node.module or ""] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            yield from {module.partition(".")[0] for module in modules} & UNPICKLERS
        elif isinstance(node, ast.Call):
            called, given = (
                ast.unparse(node.func),
                {each.arg: ast.unparse(each.value) for each in node.keywords},
            )
            pretrained = called.endswith(".from_pretrained")
            weights = pretrained and not any(part in called for part in ("Config", "Tokenizer"))
            if (
                called in ("eval", "exec", "torch.load", "torch.jit.load", "torch.hub.load", "yaml.load")
                or given.get("allow_pickle", "False") != "False"
                or (pretrained and given.get("trust_remote_code") != "False")
                or (weights and given.get("use_safetensors") != "True")
                or (weights and given.get("use_kernels") != "False")
            ):
                yield called


def test_no_source_file_calls_for_it():
    packages = ["platform", "scoring", "annotations", "workers"]
    files = [path for package in packages for path in (ROOT / package).rglob("*.py")]

    assert len(files) > 200
    assert [(path.name, fault) for path in files for fault in faults_in(path.read_text())] == []


@pytest.mark.parametrize(
    "source",
    [
        "from pickle import loads",
        "torch.load(path)",
        "np.load(path, allow_pickle=True)",
        "AutoConfig.from_pretrained(path)",
        "AutoModel.from_pretrained(path, trust_remote_code=False, use_kernels=False)",
        "AutoModel.from_pretrained(path, trust_remote_code=False, use_safetensors=True)",
    ],
)
def test_that_search_finds_what_it_looks_for(source):
    assert list(faults_in(source))


def test_celery_sessions_and_the_cache_read_no_pickle_from_outside():
    assert (list(app.conf.accept_content), app.conf.task_serializer) == (["json"], "json")
    assert not issubclass(symbol_by_name(app.conf.beat_scheduler), PersistentScheduler)
    assert settings.SESSION_SERIALIZER.endswith("JSONSerializer")
    assert all(cache["BACKEND"].endswith("LocMemCache") for cache in settings.CACHES.values())


@pytest.mark.parametrize(
    ("config", "shard"),
    [
        ({}, "weights.bin"),
        ({}, "../weights.safetensors"),
        ({"transformers_weights": "adapter_model.bin"}, "weights.safetensors"),
        ({"attn_implementation": "someone/kernel"}, "weights.safetensors"),
        ({"experts_implementation": "sonicmoe"}, "weights.safetensors"),
        ({"quantization_config": {"quant_method": "fp8"}}, "weights.safetensors"),
        ({"model_type": "rwkv"}, "weights.safetensors"),
    ],
)
def test_an_encoder_that_points_at_a_pickle_or_at_code_is_refused(tmp_path, config, shard):
    (folder := tmp_path / "encoder").mkdir()
    (folder / FILES[0]).write_text(json.dumps(config))
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"weight": shard}}))
    (folder / FILES[1]).touch(), (folder / shard).touch()

    with pytest.raises(Refusal, match=r"safetensors files|never loads"):
        pin_encoder(str(folder), None)
