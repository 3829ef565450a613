"""A little of everything that users store, made through the API."""

import json
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

from django.core.files.uploadedfile import SimpleUploadedFile

from annotations.models import Campaign, Rating, User
from annotations.services.tokens import issue_token
from annotations.services.users import add_user
from scoring.scorers.base import Scorer
from tests.campaigns.acting import answer_next
from tests.releases.reading import Caller
from tests.rsrs.tiny import save_language_model
from tests.tiny import made_up_examples
from workers.models import Job
from workers.runners.execute import execute
from workers.services import scores

ODD_TEXTS = {
    "ar": "ذهب الولد إلى المدرسة.",
    "hi": "लड़का स्कूल गया।",
    "ru": "Мальчик пошёл в школу.",
    "en": 'A tab\t, a line\r\nand \\N, "quotes", <b>markup</b> and 🐕.',
}
ENCODER = "./encoder"
RATERS = ["rater-1", "rater-2"]


def tell():
    """Gives the passwords and tokens, which are worth nothing outside this folder."""
    roles = {"admin": "admin", "shop": "client", **dict.fromkeys(RATERS, "annotator")}
    users = {name: add_user(name, role) for name, role in roles.items()}
    tokens = {name: issue_token(user) for name, (user, _) in users.items()}
    admin, shop = Caller(tokens["admin"]), Caller(tokens["shop"])
    revoked = admin.call("tokens/", {"user": "shop"})
    admin.call(f"tokens/{revoked['id']}/revoke/", {})
    _import(admin)
    _rate(admin)
    _train(admin)
    _score(shop)
    admin.call("models/ours/retrain/", {})
    passwords = {name: password for name, (_, password) in users.items() if password}
    return {"passwords": passwords, "tokens": tokens, "revoked": revoked["token"]}


def _import(admin):
    labelled = [
        {
            "text": each.text,
            "language": each.language,
            "label": each.label,
            "domain": "Made up",
            "batch": n % 3,
        }
        for n, each in enumerate(made_up_examples(36))
    ]
    odd = [
        {"text": text, "language": code, "id": code, "rating:visitor": 2} for code, text in ODD_TEXTS.items()
    ]
    unlabelled = [{"text": each.text, "language": "en"} for each in made_up_examples(6, seed=1)]
    for name, rows in {"pilot": labelled, "rated": odd + unlabelled, "pairs": unlabelled}.items():
        file = SimpleUploadedFile("rows.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows).encode())
        scale = "ease" if name == "pairs" else "cefr"
        admin.call("imports/", {"dataset": name, "file": file, "scale": scale}, format="multipart")
    assert admin.patch("/api/v1/datasets/pilot/", {"clients": ["shop"]}, format="json").status_code == 200


def _rate(admin):
    for mode, dataset in [("rate", "rated"), ("rank", "rated"), ("compare", "pairs")]:
        fields = {"name": mode, "dataset": dataset, "mode": mode, "raters_per_text": 2, "raters": RATERS}
        admin.call("campaigns/", {**fields, "guidelines": "Rate the text, not its subject."})
        for harsher, name in enumerate(RATERS):
            for _ in range(1 if mode == "rank" else 4):
                answer_next(
                    User.objects.get(username=name),
                    Campaign.objects.get(name=mode),
                    lambda text, harsher=harsher: min(1 + len(text) // 35 + harsher, 6),
                )
    text = Rating.objects.latest("pk").text_id
    admin.call("adjudications/", {"text": text, "level": "B2", "reason": "The raters differ."})


def _train(admin):
    Path(ENCODER).mkdir()
    save_language_model(Path(ENCODER), "bert")
    own = {"kind": "embedding-svm", "encoder": ENCODER}
    for name, recipe in [
        ("ours", own),
        ("ours", {**own, "layers": 2}),
        ("ours", own),
        ("corrected", {"kind": "embedding-svm", "base": "ours"}),
        ("tuned", {"kind": "roberta-svm", "encoder": ENCODER, "folds": 2, "epochs": 1, "frozen": 1}),
        ("surprise", {"kind": "rsrs", "encoder": ENCODER}),
    ]:
        _run(admin.call(f"models/{name}/train/", {"dataset": "pilot", **recipe}))
    _, second, third = sorted(each["id"] for each in admin.call("versions/?model=ours")["results"])
    admin.call(f"versions/{second}/make-live/", {})
    admin.call(f"versions/{third}/prune/", {})
    admin.call("models/ours/make-default/", {"force": True})
    admin.call("schedules/", {"model": "ours", "dataset": "pilot", **own, "min_labels": 500})


def _score(shop):
    texts = [*ODD_TEXTS.values(), "", "A NUL \0 in a text."]
    _run(shop.call("jobs/", {"kind": "score", "texts": texts}))
    _run(shop.call("jobs/", {"kind": "score", "dataset": "pilot", "model": "length"}))
    with patch.object(scores, "CHUNK_TEXTS", 2):
        half = shop.call("jobs/", {"kind": "score", "texts": texts, "model": "length"})
    _stop_halfway(half["id"])
    shop.call("jobs/", {"kind": "score", "texts": texts, "model": "ours"})


def _run(job):
    while not (now := Job.objects.get(pk=job["id"])).finished:
        assert execute(job["id"])
    assert now.state == "succeeded", now.error


def _stop_halfway(job_id):
    """As when its worker is told to stop."""
    score = Scorer.score

    def stopping(*arguments, **options):
        if Job.objects.get(pk=job_id).progress:
            raise SystemExit
        return score(*arguments, **options)

    with patch.object(Scorer, "score", stopping), suppress(SystemExit):
        while execute(job_id):
            pass
    assert 0 < Job.objects.get(pk=job_id).progress < 1
