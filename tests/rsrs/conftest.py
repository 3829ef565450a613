import pytest
from django.conf import settings

from scoring.catalog import open_folder
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.rsrs.tiny import tiny_causal, tiny_masked  # noqa: F401
from tests.tiny import made_up_examples


@pytest.fixture(scope="session")
def make_rsrs(tmp_path_factory):
    def make(encoder, examples=None, scale="cefr", **chosen):
        folder, runtime = tmp_path_factory.mktemp("rsrs"), settings.READSCALE_RUNTIME
        options = Options(scale=scale, encoder=str(encoder), settings=chosen)
        train_model("rsrs", examples or made_up_examples(60), folder, options, runtime)
        return open_folder(folder, runtime, name="ours", version="1")

    return make


@pytest.fixture(scope="session")
def plain(make_rsrs, tiny_masked):  # noqa: F811
    return make_rsrs(tiny_masked)
