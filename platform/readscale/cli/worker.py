import click

from readscale.serving import QUEUES, SCORING_PROCESSES


@click.command("worker")
@click.option("--queue", type=click.Choice(QUEUES), help="Take only this queue's jobs.  [default: both]")
@click.option(
    "--processes",
    type=click.IntRange(1, 64),
    default=SCORING_PROCESSES,
    show_default=True,
    help="How many processes score. Each loads its own copy of a model.",
)
@click.option("--check", is_flag=True, help="Start nothing, and fail unless a worker on this host is alive.")
def command(queue: str | None, processes: int, check: bool) -> None:
    """Run jobs until Ctrl-C.

    With REDIS_URL set this is a Celery worker. Without it, it adds runners to those of `serve`. The train
    queue also runs evaluations, and has a low priority.

    \b
    Example:
      readscale worker --queue score
    """
    from readscale.serving import service

    if check:
        click.echo(service.check_workers(queue))
    else:
        service.work([queue] if queue else QUEUES, processes)
