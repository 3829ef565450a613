"""Hold raters and scoring clients on a real service, and count the errors. Linux only.

Each rater takes a ReadMe++ validation sentence, thinks, and rates it. Each client calls `score/` with one
sentence and with ten, then sends a job, polls it and reads its results, with a pause after each of these.
Scaled mode needs PostgreSQL and Redis installed, of which it starts its own.
"""

import csv
import io
import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np
import requests

from benchmarks import corpora
from tests.installation import Caller, Installation, installation

RATERS_PER_TEXT = 3
JOB_TEXTS = 200
CALLS = ("next", "submit", "score/, 1 text", "score/, 10 texts", f"job of {JOB_TEXTS}, to its results")


class Load:
    def __init__(self, sentences: list[str], pause: float) -> None:
        self.sentences, self.mean_pause = sentences, pause
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.acknowledged: list[tuple[int, int]] = []

    def repeat(self, act: Callable[..., None], caller: Caller, seed: int, end: float) -> None:
        chance = random.Random(seed)
        self.pause(chance)
        while time.monotonic() < end:
            try:
                act(caller, chance)
            except (AssertionError, requests.RequestException) as error:
                self.errors.append(repr(error))
                self.pause(chance)

    def rate(self, rater: Caller, chance: random.Random) -> None:
        with self.timing(CALLS[0]):
            assignment = rater.call("campaigns/load/next/", {})
        assert assignment, "The campaign ran out of texts."
        self.pause(chance)
        ratings = [{"text": text["id"], "level": chance.randint(1, 6)} for text in assignment["texts"]]
        with self.timing(CALLS[1]):
            rater.call(f"assignments/{assignment['id']}/submit/", {"ratings": ratings})
        self.acknowledged += [(each["text"], each["level"]) for each in ratings]

    def score(self, client: Caller, chance: random.Random) -> None:
        for name, count in zip(CALLS[2:], (1, 10, JOB_TEXTS), strict=True):
            texts = chance.sample(self.sentences, count)
            with self.timing(name):
                if count == JOB_TEXTS:
                    results = client.results(client.submit(texts))
                else:
                    results = client.call("score/", {"texts": texts})["results"]
            assert len(results) == count, f"{name} gave {len(results)} results."
            self.pause(chance)

    def pause(self, chance: random.Random) -> None:
        time.sleep(chance.uniform(0, 2 * self.mean_pause))

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.milliseconds[name].append((time.perf_counter() - began) * 1000)


def open_campaign(site: Installation, sentences: list[str], texts: int, raters: int) -> list[Caller]:
    table = io.StringIO()
    rows = ([text] for text in corpora.repeated(sentences, texts))
    csv.writer(table).writerows([["text"], *rows])
    files = {"file": ("load.csv", table.getvalue())}
    site.admin.post("imports/", data={"dataset": "load"}, files=files).raise_for_status()
    names = [f"rater{number}" for number in range(raters)]
    callers = [site.user(name, "annotator") for name in names]
    campaign = {"name": "load", "dataset": "load", "mode": "rate", "raters": names}
    site.admin.call("campaigns/", {**campaign, "raters_per_text": min(RATERS_PER_TEXT, raters)})
    return callers


def report(load: Load, stored: list[tuple[int, int]]) -> bool:
    print(f"{'Call':28}{'count':>8}{'median':>10}{'95th':>10}{'99th':>10}{'longest':>10}   (ms)")
    for name in CALLS:
        if times := load.milliseconds[name]:
            figures = "".join(f"{each:10.0f}" for each in np.percentile(times, [50, 95, 99, 100]))
            print(f"{name:28}{len(times):8,}{figures}")
    kept = sorted(stored) == sorted(load.acknowledged)
    print(f"Errors: {len(load.errors)}   target 0", *load.errors[:5], sep="\n  ")
    print(f"Ratings acknowledged: {len(load.acknowledged):,}. Stored: {len(stored):,}. The same: {kept}")
    return kept and not load.errors


@click.command(help=__doc__)
@corpora.data_option
@click.option("--mode", type=click.Choice(["scaled", "embedded"]), default="scaled", show_default=True)
@click.option("--seconds", default=300, show_default=True)
@click.option("--raters", default=50, show_default=True)
@click.option("--clients", default=10, show_default=True)
@click.option("--pause", default=2.0, show_default=True, help="The mean pause, in seconds.")
@click.option("--model", default="fast", show_default=True)
def main(data: Path, mode: str, seconds: int, raters: int, clients: int, pause: float, model: str) -> None:
    load = Load([each.text for each in corpora.readme(data, "val")], pause)
    with installation(scaled=mode == "scaled", default_model=model) as site:
        site.start()
        texts = 100 + int(raters * seconds / max(pause, 0.1) / min(RATERS_PER_TEXT, raters) * 2)
        actors = [(load.rate, caller) for caller in open_campaign(site, load.sentences, texts, raters)]
        actors += [(load.score, site.user(f"client{number}", "client")) for number in range(clients)]
        site.admin.results(site.admin.submit(load.sentences))

        end = time.monotonic() + seconds
        with ThreadPoolExecutor(len(actors)) as pool:
            running = [pool.submit(load.repeat, *actor, seed, end) for seed, actor in enumerate(actors)]
        for each in running:
            each.result()
        stored = site.admin.rows("ratings/?page_size=1000")

    print(f"{mode.capitalize()} mode, {raters} raters and {clients} clients for {seconds} s, model {model}")
    sys.exit(not report(load, [(each["text"], each["level"]) for each in stored]))


if __name__ == "__main__":
    main()
