"""Choosing the default model, through the gate."""

from django.db import transaction

from annotations.models import User
from scoring.gate import Verdict
from scoring.runtime import Progress, ignore_progress
from scoring.training.options import Options
from workers.models import Job, Kind, ModelVersion
from workers.services import gate, lifecycle, snapshots, versions
from workers.services.gate import Contender
from workers.services.jobs import Conflict
from workers.services.placement import needs_worker


class Kept(Conflict):
    """The gate kept the default model."""


def propose_default(name: str, by: User | None = None, *, force: bool = False) -> Job | None:
    """Make it the default if it is better. Where only a worker can compare the two, a job does so."""
    versions.find_model(name)
    (_, version), current = versions.look_up(name), versions.resolve(None)
    if name == versions.default_name():
        return None
    if force or version is None or version.dataset is None:
        reason = "The gate was overruled." if force else "It has no dataset here, so it was not compared."
        versions.make_default(name, by, reason)
    elif needs_worker(name, version) or needs_worker(*current):
        return lifecycle.enqueue(
            kind=Kind.GATE,
            queue="evaluate",
            owner=by,
            model_name=name,
            version=version,
            dataset=version.dataset,
            total=0,
        )
    else:
        adopt(version, challenge(version, ignore_progress), by)
    return None


def challenge(version: ModelVersion, progress: Progress) -> Verdict:
    """Compare it with the default model, on its dataset's labels of today."""
    candidate, rival = Contender.named(version.model.name, version), Contender.named(*versions.resolve(None))
    if version.dataset is None:
        return Verdict(rival=rival.name, passed=False, reason="Its dataset was deleted.")
    labelled = snapshots.gather(version.dataset, Options().folds)
    return gate.compare(candidate, rival, labelled, version.dataset, progress)


@transaction.atomic
def adopt(version: ModelVersion, verdict: Verdict, by: User | None) -> None:
    name, current = versions.resolve(None)
    if versions.locked_live_version(version) != version or verdict["rival"] != str(current or name):
        raise Conflict("One of the two models changed while they were compared. Ask again.")
    if not verdict["passed"]:
        raise Kept(f"The gate kept {verdict['rival']} as the default, and not {version}. {verdict['reason']}")
    versions.make_default(version.model.name, by, verdict["reason"])
