"""Time every admin and API list on a million texts, with each filter, ordering and search that it offers.

Requests go through the whole Django application, in this process. A list's row gives its first page and its
slowest query, as the middle of three tries. A client's lists are timed as well as an admin's.
"""

import statistics
import time
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote_plus

import click
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.campaigns import answer_to
from benchmarks.harness import postgres_option, scratch_database, seconds
from benchmarks.made_up import vocabulary
from readscale.cli.output import print_table

TARGET_MS = 300
REPORTS = ["/admin/*/large/overview/", "/admin/*/large/raters/"]
"""Statistics over all of a dataset's ratings, which `benchmarks.campaigns` times."""


class Timing(NamedTuple):
    milliseconds: float
    queries: int
    query: str


@click.command(help=__doc__)
@click.option("--texts", default=1_000_000, show_default=True, type=click.IntRange(1000), help="How many.")
@postgres_option
def main(texts: int, postgres: bool) -> None:
    with scratch_database(postgres):
        from benchmarks import crowded

        click.echo(f"Made {texts:,} texts in {seconds(crowded.fill, texts):.0f} s.", err=True)
        rows = [_row(address, timings) for address, timings in measure(texts).items()]
        header = ["list", "queries", "first page, ms", "tried", "slowest, ms", "which", f"under {TARGET_MS}"]
        print_table(header, rows)


def measure(texts: int) -> dict[str, list[Timing]]:
    from benchmarks import crowded, discovery

    admin, client, samples = _caller("lead"), _caller("client"), _samples(texts)
    timings = {}
    for page in [*discovery.admin_pages(crowded.LARGE), "/admin/annotations/dataset/1/change/"]:
        if not any(fnmatch(page, report) for report in REPORTS):
            queries = discovery.admin_queries(admin.get(page, follow=True).content, samples["search"])
            timings[page] = _time_all(admin, page, queries)
    for route, queries in discovery.api_lists(crowded.LARGE, samples).items():
        timings[route] = _time_all(admin, route, queries)
        if client.get(route).status_code == 200:
            timings[f"{route} (client)"] = _time_all(client, route, queries)
    labels = f"/api/v1/datasets/{crowded.LARGE}/labels/"
    timings[f"{labels} (once, after a new rating)"] = [_after_a_rating(admin, labels)]
    return timings


def _after_a_rating(admin: Client, address: str) -> Timing:
    """That request fits the estimates again, which the middle of three tries would hide."""
    from benchmarks.crowded import LARGE

    rater = _caller("rater-0")
    lease = rater.post(f"/api/v1/campaigns/{LARGE}/next/").json()
    rater.post(f"/api/v1/assignments/{lease['id']}/submit/", answer_to(lease), "application/json")
    with CaptureQueriesContext(connection) as queries:
        return Timing(1000 * seconds(admin.get, address), len(queries), "")


def _samples(texts: int) -> dict[str, list[object]]:
    """Values that many rows have, that few have and that none has."""
    from benchmarks.crowded import LARGE, SMALL

    words = [vocabulary(language)[rank] for language in ("en", "ru") for rank in (100, 1000, 20_000)]
    return {
        "search": [*words, f'"{words[0]} {words[1]}"', "ЖИЗНЬ", "несуществующее", "qzx", f"row-{texts // 2}"],
        "position": [texts * 9 // 10],
        "page_size": [100],
        "dataset": [LARGE, SMALL],
        "campaign": [LARGE],
        "scale": ["cefr"],
        "split": ["train", "test"],
        "language": ["ar", "ru", "de"],
        "domain": ["Domain 7"],
        "sub_domain": ["Part 1"],
        "rater": ["rater-7"],
        "external_id": [f"row-{texts // 2}"],
    }


def _caller(name: str) -> Client:
    from benchmarks.rated import credentials

    token, session = credentials(name)
    client = Client(headers={"Authorization": f"Bearer {token}", "Host": "127.0.0.1"})
    client.cookies["sessionid"] = session
    return client


def _time_all(caller: Client, address: str, queries: Iterable[str]) -> list[Timing]:
    return [timing for query in ["", *queries] if (timing := _time(caller, address, query))]


def _time(caller: Client, address: str, query: str) -> Timing | None:
    get = partial(caller.get, f"{address}?{query}", follow=True)
    with CaptureQueriesContext(connection) as queries:
        start = time.perf_counter()
        status, first, count = get().status_code, time.perf_counter() - start, len(queries)
    if status != 200:
        click.echo(f"Left out: {address}?{query} answered {status}.", err=True)
        return None
    return Timing(1000 * statistics.median([first, seconds(get), seconds(get)]), count, query)


def _row(address: str, timings: list[Timing]) -> list[object]:
    first, slowest = timings[0], max(timings)
    missed = sum(each.milliseconds >= TARGET_MS for each in timings)
    return [
        *(address, max(each.queries for each in timings), round(first.milliseconds), len(timings)),
        *(round(slowest.milliseconds), unquote_plus(slowest.query), f"{missed} missed" if missed else "yes"),
    ]


if __name__ == "__main__":
    main()
