"""Random names find nothing, so most are swapped for those of real rows, to get past the first 404."""

import os
import random
from functools import cache

import requests
import schemathesis

chance = random.Random(0)
admin = requests.Session()
admin.trust_env = False
admin.headers["Authorization"] = f"Bearer {os.environ['ADMIN_TOKEN']}"

NAMES = {
    **dict.fromkeys(["dataset", "train_on", "documents"], ("pilot",)),
    **dict.fromkeys(["model", "against", "base"], ("length", "fkgl", "ours", "ours@1")),
    **dict.fromkeys(["rater", "user", "by"], ("rater0", "rater1")),
    "campaign": ["rate", "rank", "compare"],
    "domain": ["Domain 0"],
    "language": ["en", "fr"],
    "kind": ["score", "embedding-svm", "rsrs"],
    "raters": [["rater0"]],
    "clients": [["the-client"]],
    "languages": [[], ["en"]],
    "domains": [[], ["Domain 1"]],
}


@cache
def rows(route):
    """Those of the callers themselves are left alone, or their tokens would stop working."""
    found = admin.get(f"{os.environ['SITE_URL']}{route}", params={"page_size": 8}).json().get("results", [])
    return [
        row for row in found if not str(row.get("username") or row.get("user")).startswith(("the-", "admin"))
    ]


@schemathesis.hook
def before_call(context, case, kwargs):
    for name in case.path_parameters or {}:
        if "/assignments/" in case.path:
            real = os.environ["ASSIGNMENTS"].split()
        else:
            real = [row[name] for row in rows(case.path.partition("{")[0]) if name in row]
        guarded = case.path.startswith(("/api/v1/users/", "/api/v1/tokens/")) and case.method != "GET"
        if real and (guarded or chance.random() < 0.8):
            case.path_parameters[name] = chance.choice(real)
    for fields in (case.query, case.body):
        if isinstance(fields, dict):
            for name in sorted(fields.keys() & NAMES):
                if chance.random() < 0.8:
                    fields[name] = chance.choice(NAMES[name])
            if isinstance(fields.get("text"), int) and chance.random() < 0.8:
                fields["text"] = chance.randint(1, 40)


@schemathesis.hook
def after_call(context, case, response):
    if case.method in ("PUT", "PATCH", "DELETE") and response.status_code < 300:
        rows.cache_clear()
