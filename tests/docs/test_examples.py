"""Each page's examples run in order, in one shell, on an installation that has only the dataset `pilot`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

from tests.data.test_documents import docx, paragraph
from tests.docs.manual import MANUAL, ROOT, runnable
from tests.installation import Command
from tests.tiny import made_up_examples

pytestmark = pytest.mark.starter

# Benchmarks need their corpora, and quiet cores.
PAGES = [page for page in MANUAL if runnable(page) and page.stem != "benchmarks"]
ADDRESS = "http://127.0.0.1:8000"
STRICT = 'set -euo pipefail\nshopt -s inherit_errexit\ncurl() { command curl --fail --show-error "$@"; }\n'
NUMBER = re.compile(r"\d+\.\d+")


def bash(script, folder, **variables):
    variables |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", f"{STRICT}trap 'echo \"Failed: $BASH_COMMAND\" >&2' ERR\n{script}"],
        cwd=folder,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=1200,
    )
    if done.returncode:
        pytest.fail(done.stderr[-3000:])


def installation(folder):
    return {
        "READSCALE_HOME": str(folder / "home"),
        "DJANGO_SETTINGS_MODULE": "readscale.settings",
        **dict.fromkeys(["DATABASE_URL", "REDIS_URL"], ""),
    }


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """The files that the examples name, and a home."""
    folder = tmp_path_factory.mktemp("manual")
    texts = made_up_examples(144)
    table = pandas.DataFrame(
        {
            "text": each.text,
            "language": each.language,
            "domain": ["Wikipedia", "Legal", "Poetry", "News"][index // 12 % 4],
            "split": ["train", "train", "train", "train", "val", "test"][index // 24],
            "rating:first": each.label,
            "rating:second": min(each.label + (index % 5 == 0), 6),
        }
        for index, each in enumerate(texts)
    )
    table.to_excel(folder / "sentences.xlsx", index=False)
    table.head(6).to_csv(folder / "sentences.csv", index=False)
    (folder / "essay.docx").write_bytes(docx("".join(paragraph(each.text) for each in texts[:6])))
    (folder / "chapters").mkdir()
    (folder / "chapters/one.md").write_text(f"# One\n\n{texts[0].text}\n")
    (folder / ".venv").symlink_to(sys.prefix)
    script = """
        readscale import sentences.xlsx --dataset pilot
        readscale user add admin --role admin
        readscale score --text "This downloads and prepares the encoder, so that no service waits for it."
    """
    bash(script, folder, **installation(folder))
    return folder


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, prepared, tmp_path, request):
    folder = shutil.copytree(prepared, tmp_path / "work", symlinks=True)
    examples, variables = runnable(page), installation(folder)
    script = "".join(f"{{\n{each.script}}} > {at}.out\n" for at, each in enumerate(examples))
    if ADDRESS in script or re.search(r"\bapi ", script):
        service = Command(["readscale", "serve", "--port", 0], variables, tmp_path / "log")
        request.addfinalizer(lambda: print(service.output))
        request.addfinalizer(service.kill)
        token_and_api = runnable(ROOT / "docs/api.md")[0].script
        script = (token_and_api + script).replace(ADDRESS, service.url)

    bash(script, folder, **variables)

    for at, example in enumerate(examples):
        if shown := example.shown_output:
            assert_alike((folder / f"{at}.out").read_text(), shown)


def assert_alike(printed, shown):
    """Processors round 8-bit products differently, and so may move a figure's last digit."""
    assert NUMBER.sub("#", printed).split() == NUMBER.sub("#", shown).split()
    figures = [[float(each) for each in NUMBER.findall(text)] for text in (printed, shown)]
    assert figures[0] == pytest.approx(figures[1], abs=0.11)
