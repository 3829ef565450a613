"""Finding every list: the admin's in the URL configuration, and the API's in its schema."""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from typing import Any
from urllib.parse import parse_qsl, urlencode

import lxml.html
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator

Samples = Mapping[str, Sequence[object]]
"""By the name of a parameter, the values to try."""

_NOT_LISTS = ["*/add/", "*/new*", "*/log[io]*", "*/password_*", "*/jsi18n/", "*/autocomplete/", "*/start/"]
_NOT_LISTS += ["/admin/work/?*", "*/settings/", "*/import/", "/admin/analyse/"]


def admin_pages(name: str) -> list[str]:
    """Those that take no parameter, or the name of a campaign or dataset."""
    routes = [
        simplify_regex(route[1]) for route in extract_views_from_urlpatterns(get_resolver().url_patterns)
    ]
    pages = sorted({route.replace("<str:name>", name) for route in routes if route.startswith("/admin/")})
    return [page for page in pages if "<" not in page and not any(fnmatch(page, no) for no in _NOT_LISTS)]


def admin_queries(page: bytes, searches: Sequence[object]) -> Iterator[str]:
    """What a page offers: each ordering, the two ends of each filter and of its pager, and searches."""
    document = lxml.html.fromstring(page)
    links = defaultdict(list)
    for link in document.xpath("//a[starts-with(@href, '?')]/@href"):
        query = dict(parse_qsl(link[1:], keep_blank_values=True))
        links[*query, query.get("o")].append(link[1:])
    yield from dict.fromkeys(each for alike in links.values() for each in (alike[0], alike[-1]) if each)
    if document.xpath("//input[@name='q']"):
        yield from (urlencode({"q": search}) for search in searches)


def api_lists(name: str, samples: Samples) -> dict[str, list[str]]:
    """Each list's address, and a query for each value of each filter."""
    lists = {}
    for path, operations in SchemaGenerator().get_schema(public=True)["paths"].items():
        if operations.get("get", {}).get("operationId", "").endswith("_list"):
            parameters = [each for each in operations["get"].get("parameters", []) if each["in"] == "query"]
            lists[re.sub("{.*?}", name, path)] = [
                urlencode({each["name"]: value}) for each in parameters for value in _values(each, samples)
            ]
    return lists


def _values(parameter: dict[str, Any], samples: Samples) -> Sequence[object]:
    name, schema = parameter["name"], parameter["schema"]
    if name == "cursor":
        return [b64encode(f"p={position}".encode()).decode() for position in samples["position"]]
    if choices := schema.get("enum"):
        return [choices[0], choices[-1]]
    usual = {"boolean": ["true", "false"], "integer": [1, 6], "number": [1, 6], "date-time": ["2020-01-01"]}
    return samples.get(name) or usual.get(schema.get("format") or schema["type"], ["nothing"])
