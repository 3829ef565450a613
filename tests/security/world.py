"""An installation with something of every kind in it, made without an encoder."""

import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Campaign, Dataset, Mode, Role, User
from annotations.services import decisions, grants, tokens
from annotations.services.campaigns import answers, gold, invitations
from annotations.services.campaigns.dealing import next_assignment
from annotations.services.campaigns.setup import create_campaign
from annotations.services.importing.options import Options
from annotations.services.imports import import_files, uploaded
from scoring import catalog
from scoring.evaluation.plans import ALL
from scoring.recipes import Recipe
from tests.campaigns.acting import answer_next
from tests.tiny import made_up_examples, publish_version
from workers.models import Job, Schedule
from workers.runners.execute import execute
from workers.services import evaluation, schedules, scores, snapshots, training, versions

MARKUP = "\"' x-mark=1><x-mark>"
"""It leaves an attribute in either quotes, and opens an element."""


def build(mark=""):
    """Every name and text that a person can choose ends with `mark`. Gives a user of each role."""
    people = {role: User.objects.create_user(f"the-{role}{mark}", role=role) for role in Role.values}
    admin, rater, client = people["admin"], people["annotator"], people["client"]
    others = [User.objects.create_user(f"rater{number}{mark}", first_name=mark) for number in range(3)]
    tokens.issue_token(others[0])
    dataset = _imported(mark, admin)
    grants.set_clients(dataset, [client])
    for mode in Mode.values:
        _campaign(mode, dataset, [rater, admin, *others], mark)
    decisions.adjudicate(text=decisions.disputed_texts(dataset)[0], level=3, by=admin, reason=f"Plain{mark}")
    decisions.exclude_rater(dataset=dataset, rater=others[2], by=admin, reason=f"Guessed{mark}")
    versions.make_default("length", admin, f"Quick{mark}")
    execute(scores.start_job(dataset, owner=client).pk)
    execute(scores.start_job([f"The dog slept.{mark}"], owner=client).pk)
    execute(evaluation.start_evaluation("length", dataset, ALL, against="fkgl", owner=admin).pk)
    _models(dataset, admin, mark)
    return people


def _imported(mark, admin):
    def quoted(cell):
        return '"' + f"{cell}{mark}".replace('"', '""') + '"'

    rows = [f"text,language,label,domain,sub_domain,context,id,{quoted('note')},rating:first,rating:second"]
    for number, each in enumerate(made_up_examples(40)):
        chosen = map(quoted, [f"Domain {number % 2}", "Part", "Before", number, "Noted"])
        rows.append(
            ",".join([quoted(each.text), each.language, str(each.label), *chosen, str(each.label), "3"])
        )
    with uploaded([SimpleUploadedFile(f"texts{mark}.csv", "\n".join(rows).encode())]) as sources:
        import_files(sources, "pilot", Options(), by=admin, description=f"Made up{mark}")
    Dataset.objects.update(name=f"pilot{mark}")
    return Dataset.objects.get()


def _campaign(mode, dataset, raters, mark):
    campaign = Campaign(name=f"{mode}{mark}", dataset=dataset, mode=mode, guidelines=f"Read well.{mark}")
    campaign.raters_per_text, campaign.gold_percent = len(raters), 0
    create_campaign(campaign, dict.fromkeys(raters, ()))
    gold.pick_gold(campaign, 1)
    for level, rater in enumerate(raters, 1):
        for _ in range(2):
            answer_next(rater, campaign, level)
    answers.skip(raters[-1], next_assignment(raters[-1], campaign.name).id, f"Broken{mark}")
    next_assignment(raters[0], campaign.name)
    invitations.invite(campaign, "invited", [], "http://localhost")


def _models(dataset, admin, mark):
    """Copies of a starter stand in for trained versions, which would need an encoder."""
    recipe = Recipe("embedding-svm", {"encoder": f"./encoder{mark}"}, "none")
    record = {"dataset": dataset.name, "domains": [[f"Domain 0{mark}", 20]], "recipe": asdict(recipe)}
    for _ in range(2):
        with TemporaryDirectory() as scratch:
            folder = shutil.copytree(catalog.STARTERS / "fast", Path(scratch, "version"))
            version = publish_version("ours", folder, dataset=dataset, training=record)
        job = training.start_training("ours", dataset, recipe, admin)
        packed = snapshots.packed(snapshots.gather(dataset, 5))
        dataset.snapshots.create(job=job, version=version, holds_val=False, **packed)
    versions.make_live(version, admin, f"Better{mark}")
    Job.objects.filter(pk=job.pk).update(
        state="failed", error=f"No encoder{mark}", finished_at=job.created_at
    )
    schedules.save_schedule(Schedule(model="ours", dataset=dataset), recipe)
