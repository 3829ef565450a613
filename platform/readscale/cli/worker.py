import click

from readscale.serving import QUEUES


@click.command("worker")
@click.option("--queue", type=click.Choice(QUEUES), help="Take only this queue's jobs.  [default: both]")
def command(queue: str | None) -> None:
    """Run jobs until Ctrl-C.

    With REDIS_URL set this is a Celery worker. Without it, it adds a runner for each queue to those of
    `serve`. Training runs at a low priority.

    \b
    Example:
      readscale worker --queue score
    """
    from readscale.serving.service import work

    work([queue] if queue else QUEUES)
