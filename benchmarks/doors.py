"""Time each feature through each interface, on a small and a large input of made-up texts, with peak memory.

Python and the command line are timed from start to exit. The others are calls to a running `readscale serve`,
whose memory is that of its largest process. Each interface gets texts of its own, so no cache helps it.
"""

import csv
import json
import sys
from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import Home, Usage, measure, seconds, watching
from benchmarks.made_up import RATERS, write_table
from readscale.cli.output import print_table
from scoring import limits
from tests.installation import Installation, installation

SMALL = 50
CSRF = "0" * 32
_SESSION = "from benchmarks.rated import credentials; print(credentials('admin')[1])"
_FROM_PYTHON = "import json, sys, readscale; readscale.{}(json.load(sys.stdin), sys.argv[1])"

Rows = Iterator[tuple[str, str, Usage]]


class Doors:
    """Each method of a feature gives its name, an interface and what that used."""

    def __init__(self, site: Installation, model: str) -> None:
        self.site, self.api, self.model, self.command = site, site.admin, model, Home(site.home).measure
        self.api.cookies.update({"sessionid": site.python(_SESSION).strip(), "csrftoken": CSRF})
        self.api.headers["X-CSRFToken"] = CSRF

    def scoring(self, size: int) -> Rows:
        texts, model = self._texts(f"score-{size}", size), ("--model", self.model)
        yield "score", "Python", self._python("score", texts)
        yield "score", "command line", self.command("score", self._table(f"score-{size}", size), *model)
        calls = [{"texts": batch} for batch in batched(texts, limits.CALL_TEXTS)]
        yield "score", "API, score/", self._served(lambda: [self.api.call("score/", each) for each in calls])
        texts = self._texts(f"job-{size}", size)
        yield "score", "API, a job", self._served(lambda: self.api.results(self.api.submit(texts), 1800))

    def analysis(self, size: int) -> Rows:
        text = " ".join(self._texts(f"analyse-{size}", 5 * size)[1::5])[: limits.CALL_CHARACTERS]
        (path := self.site.folder / "analyse.txt").write_text(text)
        yield "analyse", "Python", self._python("analyse", text)
        yield "analyse", "command line", self.command("analyse", path, "--model", self.model)
        yield "analyse", "API", self._http("analyse/", json={"text": text})
        yield "analyse", "admin", self._http("/admin/analyse/", data={"text": text, "model": self.model})

    def data(self, size: int) -> Rows:
        table, name = self._table(f"data-{size}", size), f"data-{size}"
        yield "import", "command line", self.command("import", table, "--dataset", name)
        upload = (table.name, table.read_bytes())
        yield "import", "API", self._http("imports/", data={"dataset": f"api-{size}"}, files={"file": upload})
        form, pages = {"dataset": f"admin-{size}", "store": "1"}, "/admin/annotations/dataset"
        yield "import", "admin", self._http(f"{pages}/import/", data=form, files={"uploads": upload})
        if self.api.call(f"datasets/admin-{size}/")["text_count"] != size:
            raise click.ClickException("The admin did not import every row.")
        output = self.site.folder / "out.csv"
        yield "export ratings", "command line", self.command("export", name, "--ratings", "-o", output)
        yield "export ratings", "API", self._http(f"datasets/{name}/export/?ratings=true")
        pk = self.site.python(
            f"from annotations.models import *; print(Dataset.objects.get(name='{name}').pk)"
        )
        yield "export ratings", "admin", self._http(f"{pages}/{int(pk)}/export/?content=ratings&format=csv")
        yield "agreement", "command line", self.command("agreement", name)
        yield "agreement", "API", self._http(f"datasets/{name}/agreement/")
        yield "agreement", "admin", self._http(f"/admin/agreement/{name}/overview/")
        yield "severity", "admin", self._http(f"/admin/agreement/{name}/raters/")

    def training(self, size: int) -> Rows:
        first, second = names = [f"{door}-trained-{size}" for door in ("command", "api")]
        for name in names:
            self.command("import", self._table(name, size), "--dataset", name)
        yield (
            "train",
            "command line",
            self.command("train", "embedding-svm", "--dataset", first, "--name", first),
        )
        yield (
            "train",
            "API, a job",
            self._job(f"models/{second}/train/", kind="embedding-svm", dataset=second),
        )
        yield "evaluate", "command line", self.command("evaluate", first, "--dataset", first)
        yield "evaluate", "API, a job", self._job("evaluations/", model=second, dataset=second)

    def _table(self, name: str, size: int) -> Path:
        return write_table(self.site.folder / f"{name}.csv", size, RATERS)

    def _texts(self, name: str, size: int) -> list[str]:
        with self._table(name, size).open(encoding="utf-8-sig", newline="") as stream:
            return [row["text"] for row in csv.DictReader(stream)]

    def _python(self, function: str, given: object) -> Usage:
        command = [sys.executable, "-c", _FROM_PYTHON.format(function), self.model]
        return measure(command, input=json.dumps(given), text=True, env=Home(self.site.home).variables)

    def _served(self, work: Callable[[], object]) -> Usage:
        with watching(self.site.web.process) as megabytes:
            took = seconds(work)
        return Usage(took, float("nan"), max(megabytes))

    def _http(self, address: str, **body: Any) -> Usage:
        def call() -> None:
            answer = self.api.request(
                "POST" if body else "GET", address, timeout=600, allow_redirects=False, **body
            )
            if answer.status_code not in (200, 201):
                raise click.ClickException(f"{address} answered {answer.status_code}: {answer.text[:300]}")

        return self._served(call)

    def _job(self, route: str, **body: str) -> Usage:
        def wait() -> None:
            if (job := self.api.ended(self.api.call(route, body)["id"], 1800))["state"] != "succeeded":
                raise click.ClickException(job["error"])

        return self._served(wait)


@click.command(help=__doc__)
@click.option(
    "--rows", default=50_000, show_default=True, help="The large input of import, export and agreement."
)
@click.option("--texts", default=2000, show_default=True, help="The large input of scoring and training.")
def main(rows: int, texts: int) -> None:
    with installation(default_model="fast") as site:
        site.serve()
        doors = Doors(site, "fast")
        site.admin.results(site.admin.submit(["The runner loads its model for this."]), 600)
        features = [
            (doors.scoring, texts),
            (doors.analysis, texts // 4),
            (doors.data, rows),
            (doors.training, texts),
        ]
        for feature, large in features:
            both = zip(list(feature(SMALL)), list(feature(large)), strict=True)
            table = [[name, door, _cell(small), _cell(big)] for (name, door, small), (*_, big) in both]
            print_table(["feature", "interface", f"{SMALL} sentences", f"{large:,} sentences"], table)
            click.echo()


def _cell(usage: Usage) -> str:
    return f"{usage.seconds:.2f} s, {usage.megabytes:,.0f} MB"


if __name__ == "__main__":
    main()
