"""Time `score/` and jobs on a real `readscale serve`, on ReadMe++ validation sentences, with their memory.

The bare Python call scores a fifth of the job's sentences, half of them before the job and half after.
"""

import http.client
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import batched
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

import readscale
from benchmarks import corpora
from benchmarks.harness import seconds, watching
from readscale.cli.output import print_table
from scoring import limits
from tests.installation import Installation, installation

Work = Callable[[list[str]], list[Any]]


@click.command(help=__doc__)
@corpora.data_option
@click.option("--texts", "count", default=100_000, show_default=True, help="The sentences in the large job.")
@click.option("--model", default="fast", show_default=True)
def main(data: Path, count: int, model: str) -> None:
    sentences = [each.text for each in corpora.readme(data, "val")]
    many = corpora.repeated(sentences, count)
    bare, sample = partial(readscale.score, model=model), many[: count // 5]
    bare(sentences)

    with installation(default_model=model) as site:
        site.serve()
        score, job = scorer(site), partial(run_job, site)
        score(sentences[:1])
        calls = [timed(score, [sentence]) for sentence in sentences]
        together = [each for batch in batched(sentences, limits.CALL_TEXTS // 2) for each in score(batch)]
        with watching(site.web.process) as small:
            in_job = job(sentences)
        bare_seconds = seconds(bare, sample[::2])
        with watching(site.web.process) as large:
            job_rate = count / seconds(job, many)
        bare_rate = len(sample) / (bare_seconds + seconds(bare, sample[1::2]))

    latency = statistics.quantiles([took * 1000 for _, took in calls], n=100)
    quarters = [max(part) for part in batched(large, -(-len(large) // 4))]
    gap = largest_gap([results[0] for results, _ in calls], together, in_job)
    rows = [
        ["score/, one sentence, median", f"{latency[49]:.1f} ms", "under 15"],
        ["score/, one sentence, 99th percentile", f"{latency[98]:.1f} ms", "under 50"],
        ["Python call", f"{bare_rate:,.0f} a second", ""],
        [f"job of {count:,}, from sending to the last page", f"{job_rate:,.0f} a second", ""],
        ["job against the Python call", f"{job_rate / bare_rate:.0%}", "at least 85%"],
        [f"largest process, job of {len(sentences):,}", f"{max(small):.0f} MB", "under 1,500"],
        [f"the same by quarter, job of {count:,}", f"{', '.join(f'{n:.0f}' for n in quarters)} MB", "flat"],
        ["largest gap: alone, batch, job", f"{gap:.4f}", "at most 0.01"],
    ]
    print_table([f"model {model}", "result", "target"], rows)


def scorer(site: Installation) -> Work:
    """Calls `score/` on one kept-alive connection, without the milliseconds that `requests` would add."""
    connection = http.client.HTTPConnection(urlsplit(site.url).netloc)
    headers = {"Authorization": f"Bearer {site.admin.token}", "Content-Type": "application/json"}

    def score(texts: list[str]) -> list[Any]:
        connection.request("POST", "/api/v1/score/", json.dumps({"texts": texts}).encode(), headers)
        return json.load(connection.getresponse())["results"]

    return score


def run_job(site: Installation, texts: list[str]) -> list[Any]:
    return site.admin.results(site.admin.submit(texts), seconds=3600)


def timed(work: Work, texts: list[str]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(texts), time.perf_counter() - start


def largest_gap(*runs: list[Any]) -> float:
    scores = ([result["score"] or 0 for result in same] for same in zip(*runs, strict=True))
    return max(max(each) - min(each) for each in scores)


if __name__ == "__main__":
    main()
