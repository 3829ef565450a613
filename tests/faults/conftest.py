"""Each test has a whole service of its own.

The model `slow` asks a stand-in endpoint about every text. By holding back one answer, a test stops a
worker at a known point, so that no fault depends on a race.
"""

import random
import threading
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest
import requests

from tests.installation import installation, until
from tests.prompting.parts import endpoint, true_level  # noqa: F401
from tests.tiny import made_up_examples

RESUMES_WITHIN = 60
TEXTS = [f"The {'very ' * (number % 9)}old d{'o' * 6 * number}g slept well." for number in range(1, 25)]
LABELLED = {each.text: (each.language, each.label) for each in made_up_examples(48)}
RECIPE = {"kind": "prompt", "dataset": "labelled", "endpoint": True, "encoder": "their-model", "trials": 12}
ONE_SCORER = ("--queue", "score", "--processes", 1)
BOTH_MODES = pytest.mark.parametrize("scaled", [False, True], ids=["embedded", "scaled"])

_SEED = """
from annotations.models import Dataset, Text
from scoring.recipes import Recipe
from workers.runners import train
from workers.runners.execute import execute_here
from workers.services import training

labelled = Dataset.objects.create(name="labelled")
Text.objects.bulk_create(
    Text(dataset=labelled, content=text, language=language, label=label, imported_label=label)
    for text, (language, label) in {labelled!r}.items()
)
recipe = Recipe("prompt", {{"encoder": "their-model", "settings": {{"endpoint": True, "trials": 12}}}})
execute_here(lambda: training.start_training("slow", labelled, recipe), train.run)
"""


class Trap:
    """Holds back the answer about one text, once. With no text, it takes a training's first."""

    def __init__(self, text, reply):
        self.text, self.reply = text, reply
        self.sprung, self.asked_again, self.opened = (threading.Event() for _ in range(3))


@pytest.fixture
def hold(endpoint):  # noqa: F811
    traps, lock = [], threading.Lock()

    def answer(text):
        with lock:
            for trap in traps:
                if trap.sprung.is_set() and trap.text == text:
                    trap.asked_again.set()
            wanted = (text, None) if text in LABELLED else (text,)
            trap = next((each for each in traps if not each.sprung.is_set() and each.text in wanted), None)
            if trap is None:
                return true_level(text)
            trap.text = text
            trap.sprung.set()
        trap.opened.wait()
        return trap.reply or true_level(text)

    def add(text=None, reply=None):
        traps.append(Trap(text, reply))
        return traps[-1]

    endpoint.answer = answer
    yield add
    for trap in traps:
        trap.opened.set()


@pytest.fixture
def scaled():
    return True


@pytest.fixture
def disk():
    return None


@pytest.fixture
def site(scaled, disk, endpoint):  # noqa: F811
    """With the dataset `labelled` and the model `slow`, and nothing started."""
    variables = {"READSCALE_PROMPT_URL": endpoint.url, "READSCALE_LOG_FORMAT": "json"}
    variables |= {"READSCALE_DEVICE": "cpu", "READSCALE_WEB_PROCESSES": "1"}
    with installation(scaled=scaled, disk=disk, **variables) as site:
        site.python(_SEED.format(labelled=LABELLED))
        endpoint.requests.clear()
        yield site


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and (site := item.funcargs.get("site")):
        lines = [line for line in site.logs.splitlines() if '"status": 20' not in line]
        report.sections.append(("The service's logs", "\n".join(lines)[-20_000:]))
    return report


def worker_on(site, job):
    """The process, which the test's own service started."""
    [pid] = [each["pid"] for each in site.admin.rows("workers/") if each["job"] == job]
    return psutil.Process(pid)


def wait_for_workers(site, count):
    until(lambda: sum(each["alive"] for each in site.admin.rows("workers/")) >= count, pause=0.5)


def held_job(site, trap):
    """A scoring job that has stored some results, and whose worker now waits at the trap."""
    job = site.admin.submit(TEXTS, model="slow", language="en")
    assert trap.sprung.wait(180)
    assert site.admin.call(f"jobs/{job}/")["progress"] > 0
    return job


def held_training(site, trap):
    job = site.admin.call("models/ours/train/", RECIPE)["id"]
    assert trap.sprung.wait(180)
    return job


def check_results(site, job, texts=TEXTS):
    """One for each text, in order, and the same as with no fault."""
    results = site.admin.results(job)
    assert [each["sentences"][-1]["end"] for each in results] == [len(text) for text in texts]
    calm = site.admin.submit(texts, model=results[0]["model"], language="en")
    assert results == site.admin.results(calm)


def check_one_version(site, job):
    assert site.admin.ended(job)["state"] == "succeeded"
    assert [each["number"] for each in site.admin.rows("versions/?model=ours")] == [1]
    assert len(list(site.home.glob("models/ours-*/manifest.json"))) == 1


@contextmanager
def rating_all_along(site):
    """A rater works through the block, and again after it. Every acknowledged rating must be kept, once."""
    rater, acknowledged, over = site.user("rater", "annotator"), {}, threading.Event()
    lines = "".join(f"This is sentence number {number}.\n" for number in range(1000))
    form = {"dataset": "unrated", "language": "en"}
    site.admin.post("imports/", data=form, files={"file": ("a.csv", f"text\n{lines}")}).raise_for_status()
    campaign = {"name": "spring", "dataset": "unrated", "mode": "rate", "raters_per_text": 1}
    site.admin.call("campaigns/", {**campaign, "raters": ["rater"]})
    statuses, chance = set(), random.Random(0)

    def post(route, body):
        answer = rater.post(route, json=body)
        statuses.add(answer.status_code)
        answer.raise_for_status()
        return answer.json()

    def rate():
        while not over.wait(0.5):
            with suppress(requests.RequestException):
                assignment = post("campaigns/spring/next/", {})
                levels = {text["id"]: chance.randint(1, 6) for text in assignment["texts"]}
                ratings = [{"text": text, "level": level} for text, level in levels.items()]
                post(f"assignments/{assignment['id']}/submit/", {"ratings": ratings})
                acknowledged.update(levels)

    with ExitStack() as ending:
        (thread := threading.Thread(target=rate)).start()
        ending.callback(thread.join)
        ending.callback(over.set)
        until(lambda: acknowledged)
        yield
        before = len(acknowledged)
        until(lambda: len(acknowledged) > before)
    stored = site.admin.rows("ratings/?dataset=unrated&page_size=1000")
    assert len({each["text"] for each in stored}) == len(stored)
    assert acknowledged.items() <= {each["text"]: each["level"] for each in stored}.items()
    assert statuses <= {200, 201, 503, 507}
