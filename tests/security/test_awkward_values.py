"""Each field of each route, with values that generators seldom make, in a request that is otherwise good."""

import json
import re
from urllib.parse import quote

import pytest
from django.db import transaction

from annotations.models import Assignment, Text
from tests.security import world

pytestmark = pytest.mark.slow

WORDS = ["a\0b", "\ud800", "9" * 30, "-1", "nan", "1e999", "²", "a" * 3000, "0001-01-01T00:00+23:00"]
VALUES = [*WORDS, None, True, 10**30, 2**31, 1e308, 10**400]
GOOD = {
    "dataset": "pilot",
    "campaign": "rate",
    "domain": "Domain 0",
    "model": "length",
    "kind": "embedding-svm",
    "study": "curve",
    "split": "train",
    "role": "annotator",
    "rater": "rater0",
    "user": "rater0",
    "level": 3,
    "per_language": 1,
    "texts": ["A dog."],
}


def fields_of(schema, operation):
    part = re.search(r"schemas/(\w+)", str(operation.get("requestBody")))
    return schema["components"]["schemas"][part[1]] if part else {}


def good_body(path, fields):
    own = {"text": Text.objects.filter(rating_count__gt=0).last().pk}
    if "/jobs/" in path:
        return {"kind": "score", "texts": GOOD["texts"]}
    if path.endswith(("/texts/", "/texts/{id}/", "/analyse/")):
        own = {"text": "A new text."}
    wanted = {*fields.get("required", []), *own.keys() & fields.get("properties", {})}
    return {name: (GOOD | own).get(name, "new") for name in wanted}


def variants(field):
    yield from VALUES
    for value in VALUES if field.get("type") in ("array", "object") else WORDS[:2]:
        yield [value] if field.get("type") != "object" else {"a": value, str(value): "a"}
    yield from ([[WORDS[0]]], [{"text": 10**30, "level": 1e308, "rank": 2**31}], {})


def requests_for(api, schema, path, method, operation):
    address, fields = path, fields_of(schema, operation)
    body = good_body(path, fields)
    if parameter := re.search(r"{(\w+)}", path):
        if "/assignments/" in path:
            real = Assignment.objects.filter(member__rater__username="the-admin").earliest("pk").pk
        else:
            real = api.get(path[: parameter.start()]).json()["results"][0][parameter[1]]
        address = path.replace(parameter[0], quote(str(real)))
        for word in WORDS:
            yield path.replace(parameter[0], quote(word, errors="surrogatepass")), body
    for each in operation.get("parameters", []):
        for word in WORDS if each["in"] == "query" else []:
            yield f"{address}?{each['name']}={quote(word, errors='surrogatepass')}", body
    for name, field in fields.get("properties", {}).items() if method != "put" else []:
        for value in variants(field):
            yield address, body | {name: value}
    if method != "get":
        yield from ((address, value) for value in ([], "a", 1, None, {WORDS[0]: 1}, {WORDS[1]: 1}))


def test_none_is_a_server_error(db, api_for):
    api = api_for(world.build()["admin"])
    api.raise_request_exception = False
    schema = api.get("/api/v1/schema/?format=json").json()
    broken, accepted = {}, set()
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            for address, body in requests_for(api, schema, path, method, operation):
                with transaction.atomic():
                    answer = api.generic(method.upper(), address, json.dumps(body), "application/json")
                    transaction.set_rollback(True)
                if answer.status_code >= 500:
                    broken[method, path, repr(answer.exc_info and answer.exc_info[1])[:100]] = address, body
                elif answer.status_code < 300 and method in ("post", "patch"):
                    accepted.add(path)

    assert not broken, "\n".join(ascii(each)[:400] for each in broken.items())
    assert len(accepted) > 25
