"""Time one scoring job on one Celery worker and on two, on ReadMe++ validation sentences. Linux only.

It needs two cores, and PostgreSQL and Redis installed, of which it starts its own.
"""

import os
import time
from pathlib import Path

import click

from benchmarks import corpora
from tests.installation import Installation, installation, until

THREADS = ("READSCALE_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
WARM_UP_TEXTS = 1500


def rate(site: Installation, texts: list[str], model: str, cores_of_workers: list[list[int]]) -> float:
    """Texts a second, from sending the job to its end, once every worker has loaded the model."""
    workers = []
    for cores in cores_of_workers:
        threads = dict.fromkeys(THREADS, "1") if len(cores) == 1 else {"READSCALE_THREADS": ""}
        workers.append(site.worker("--queue", "score", "--processes", 1, **threads))
        workers[-1].process.cpu_affinity(cores)
    until(lambda: len(site.admin.rows("workers/")) == len(workers), pause=0.25)
    while not all(worker["loaded"] for worker in site.admin.rows("workers/")):
        site.admin.results(site.admin.submit(texts[:WARM_UP_TEXTS], model=model))

    began = time.perf_counter()
    job = site.admin.submit(texts, model=model)
    site.admin.ended(job, 1800)
    seconds = time.perf_counter() - began

    if len(site.admin.results(job)) != len(texts):
        raise click.ClickException("The job did not give one result for each text.")
    for worker in workers:
        worker.process.terminate()
        worker.process.wait()
    return len(texts) / seconds


@click.command(help=__doc__)
@corpora.data_option
@click.option("--texts", "count", default=12_000, show_default=True, help="How many sentences the job has.")
@click.option("--model", default="fast", show_default=True, help="A built-in model, but no formula.")
def main(data: Path, count: int, model: str) -> None:
    sentences = [each.text for each in corpora.readme(data, "val")]
    texts = corpora.repeated(sentences, count)
    first, second = both = sorted(os.sched_getaffinity(0))[:2]

    with installation(scaled=True, READSCALE_DEVICE="cpu", READSCALE_WEB_PROCESSES="1") as site:
        site.serve()
        layouts = [[[first]], [[first], [second]], [both], [both, both]]
        one, two, one_wide, two_wide = (rate(site, texts, model, layout) for layout in layouts)

    print(f"Model {model}, a job of {count:,} sentences")
    print(f"One worker on one core            {one:8.0f} /s")
    print(f"Two workers on a core each        {two:8.0f} /s")
    print(f"Two against one                   {two / one:8.2f}      target at least 1.7")
    print(f"One worker on both cores          {one_wide:8.0f} /s")
    print(f"Two workers, each on both cores   {two_wide:8.0f} /s")
    print(f"Two against one                   {two_wide / one_wide:8.2f}      target at least 1")


if __name__ == "__main__":
    main()
