"""Time a rater's next plus submit, and the lead's pages, over HTTP: on a new campaign and on a large one.

The large campaign has made-up texts in five languages and twenty domains, twenty raters and hidden gold.
Nine texts in ten are complete, and the rater who is timed has also rated most of the rest.
"""

import http.client
import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from benchmarks.harness import postgres_option, scratch_database, seconds
from readscale.cli.output import print_table

SERVER = """
from waitress import create_server
from readscale.wsgi import application
server = create_server(application, host="127.0.0.1", port=0)
print(server.effective_port, flush=True)
server.run()
"""
ROUNDS = 200
CSRF = "0" * 32

Call = Callable[..., bytes]


@click.command(help=__doc__)
@click.option("--texts", default=100_000, show_default=True, type=click.IntRange(20_000), help="Its size.")
@postgres_option
def main(texts: int, postgres: bool) -> None:
    with scratch_database(postgres):
        from benchmarks import rated

        rated.campaign("new", 5000)
        rated.fill(rated.campaign("large", texts), share=0.9)
        rated.campaign("sets", 5000, "rank")
        rated.campaign("pairs", 5000, "compare")
        with serving() as port:
            rater, lead = (caller(port, *rated.credentials(name)) for name in ("rater-0", "lead"))
            print_table(["measure", "result", "target"], figures(rater, lead, f"{texts:,} texts"))


def figures(rater: Call, lead: Call, size: str) -> list[list[str]]:
    def rounds(title: str, turn: Callable[[], object], target: str = "under 25 ms") -> list[str]:
        times = [seconds(turn) * 1000 for _ in range(ROUNDS)]
        slow = statistics.quantiles(times, n=20)[-1]
        return [title, f"median {statistics.median(times):.1f} ms, 95% {slow:.1f} ms", target]

    def page(tab: str, title: str, target: str = "") -> list[str]:
        times = []
        for _ in range(3):
            api_turn(rater, "large")  # so that nothing computed before can be used again
            times.append(seconds(partial(lead, f"/admin/campaigns/large/{tab}/", method="GET")))
        return [
            f"{title}, {size}",
            f"median {statistics.median(times):.2f} s, worst {max(times):.2f} s",
            target,
        ]

    return [
        rounds("next plus submit, new campaign", partial(api_turn, rater, "new")),
        rounds(f"next plus submit, {size}", partial(api_turn, rater, "large")),
        rounds(f"the same on the rating page, {size}", partial(next, page_turns(rater, "large"))),
        rounds("next plus submit, five texts to rank", partial(api_turn, rater, "sets"), ""),
        rounds("next plus submit, a pair", partial(api_turn, rater, "pairs"), ""),
        page("overview", "dashboard", "under 1 s"),
        page("team", "team page"),
        page("disputes", "adjudication queue"),
        page("raters", "severity page"),
        page("labels", "labels page, fitted and stored anew"),
    ]


def answer_to(lease: dict[str, Any]) -> dict[str, Any]:
    ids = [text["id"] for text in lease["texts"]]
    return (
        {"easier": ids[0]}
        if lease["mode"] == "compare"
        else {"ratings": [{"text": each, "level": 3} for each in ids]}
    )


def api_turn(call: Call, campaign: str) -> None:
    lease = json.loads(call(f"/api/v1/campaigns/{campaign}/next/"))
    call(f"/api/v1/assignments/{lease['id']}/submit/", answer_to(lease))


def page_turns(call: Call, campaign: str) -> Iterator[None]:
    reply = call(f"/admin/work/{campaign}/next/")
    while lease := json.loads(reply)["assignment"]:
        reply = call(f"/admin/work/{campaign}/submit/{lease['id']}/", answer_to(lease))
        yield


def caller(port: int, token: str, session: str) -> Call:
    connection = http.client.HTTPConnection("127.0.0.1", port)
    headers = {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/json",
        "Cookie": f"sessionid={session}; csrftoken={CSRF}",
        "X-CSRFToken": CSRF,
    }

    def call(path: str, body: dict[str, Any] | None = None, method: str = "POST") -> bytes:
        connection.request(method, path, json.dumps(body).encode() if body else None, headers)
        response = connection.getresponse()
        if response.status != 200:
            raise click.ClickException(f"{path} answered {response.status}: {response.read()[:300]!r}")
        return response.read()

    return call


@contextmanager
def serving() -> Iterator[int]:
    """The web server of `readscale serve`, without the scoring model that it would prepare."""
    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield int(process.stdout.readline())
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
