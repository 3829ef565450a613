"""Readscale in a new environment outside the checkout, with only the dependencies that it declares."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
import requests

from tests.installation import Command, until

pytestmark = pytest.mark.install

ROOT = Path(__file__).parent.parent
IMPORT_EVERYTHING = """
import pkgutil, readscale.database
readscale.database.start_django()
for package in map(__import__, ["readscale", "workers", "annotations", "scoring"]):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        module.name.endswith("__main__") or __import__(module.name)
    print(package.__file__)
"""


def run(*command):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("READSCALE_HOME", str(tmp_path / "home"))
    for name in ("DJANGO_SETTINGS_MODULE", "PYTHONPATH", "DATABASE_URL", "REDIS_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    [built] = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    yield folder / "bin"
    shutil.rmtree(folder)  # pytest would keep its gigabytes for three runs.


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, environment, wheel):
    """The second way finds the dependencies that the first has brought."""
    source = wheel if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    pip = environment / "pip"
    run(pip, "install", "--no-compile", "--constraint", ROOT / "requirements.txt", source)
    yield environment
    run(pip, "uninstall", "--yes", "readscale")


def test_the_wheel_holds_every_file_of_its_packages(wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    tracked = {
        path.removeprefix("platform/") for path in run("git", "-C", ROOT, "ls-files", *packages).split()
    }

    assert "scoring/starters/fast/manifest.json" in tracked
    assert tracked - set(zipfile.ZipFile(wheel).namelist()) == set()


def test_every_module_imports(installed):
    places = run(installed / "python", "-c", IMPORT_EVERYTHING).splitlines()

    assert [Path(place).is_relative_to(installed.parent) for place in places] == [True] * 4


def test_it_scores(installed):
    output = run(installed / "readscale", "score", "--text", "I have a red bag.", "--format", "jsonl")

    assert json.loads(output).items() >= {"model": "fast", "level": "A1"}.items()


def test_it_serves(installed, tmp_path, request):
    service = Command(["readscale", "serve", "--port", 0], {}, tmp_path / "log", python=installed / "python")
    request.addfinalizer(service.kill)
    url, site = service.url, requests.Session()

    login = {"username": "admin", "password": re.search(r"Password: (\S+)", service.output)[1]}
    site.get(f"{url}/admin/login/")
    home = site.post(f"{url}/admin/login/", {**login, "csrfmiddlewaretoken": site.cookies["csrftoken"]})
    assert "Analyse a text" in home.text

    pages = [site.get(url + path) for path in set(re.findall(r'href="(/(?:admin|api)/[^"]*)"', home.text))]
    files = {path for page in pages for path in re.findall(r'"(/static/[^"]+)"', page.text)}
    assert {"/static/readscale/theme.css", "/static/readscale/analyse.js"} < files
    assert [each.url for each in [*pages, *(site.get(url + path) for path in files)] if not each.ok] == []

    api = requests.Session()
    api.headers["Authorization"] = f"Bearer {run(installed / 'readscale', 'token', 'admin').strip()}"
    job = api.post(f"{url}/api/v1/jobs/", json={"kind": "score", "texts": ["I have a red bag."]})
    until(lambda: api.get(job.headers["Location"]).json()["finished_at"])
    assert api.get(job.headers["Location"] + "results/").json()["results"][0]["level"] == "A1"
