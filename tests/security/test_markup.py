"""Every page, with markup in everything that a person can type. A new route is walked without being named."""

import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from lxml import html

from tests.security import pages, world
from tests.security.world import MARKUP

[POLICY] = re.findall(
    r"^default-src .*", (Path(__file__).parents[2] / "docs/security.md").read_text(), re.MULTILINE
)

# Redirects, scripts, downloads, routes for POST, and pages that Django makes for what may not be done.
NO_PAGE = re.compile(
    r"/admin/(<url>|login/|logout/|start/|autocomplete/|jsi18n/|r/.*|work/.*/(next|submit|undo)/.*"
    r"|annotations/campaign/.*/change/|\w+/\w+/(add/|<[\w:]+>/(delete/)?)|workers/\w+/<[\w:]+>/(?!change|history).+)"
)
INLINE = "//script[not(@src)][not(@type='application/json')] | //style | //@style | //@*[starts-with(name(), 'on')]"


def faults(response):
    if response.status_code >= 500 or response["Content-Security-Policy"] != POLICY:
        return ["broken, or without the policy"]
    if not response.get("Content-Type", "").startswith("text/html") or not response.content:
        return []
    page = html.fromstring(response.text)
    escaped = "<x-mark" not in response.text and not page.xpath("//@x-mark")
    return ["markup"] * (not escaped) + ["inline code or style"] * bool(page.xpath(INLINE))


def sent_with_markup(client, address, page):
    """Send each form with markup in every field, and with each of its buttons."""
    for form in page.xpath("//main//form"):
        fields = dict.fromkeys(form.xpath(".//*[not(self::button)][not(@type='submit')]/@name"), MARKUP)
        buttons = sorted(set(form.xpath(".//button/@name | .//*[@type='submit']/@name")))[:6]
        for button in [{}, *({name: MARKUP} for name in buttons if not name.startswith("_"))]:
            with transaction.atomic():
                send = client.post if form.method == "POST" else client.get
                target = form.action if (form.action or "").startswith("/") else address
                yield send(target, fields | button, follow=True)
                transaction.set_rollback(True)


def test_markup_stays_text_on_every_page_and_in_every_forms_answer(db, client):
    admin = world.build(MARKUP)["admin"]
    wrong, unseen, marked = [], [], set()
    for route in pages.routes():
        client.force_login(admin)  # Some forms end the session.
        answers = {address: client.get(address) for address in pages.addresses(route)}
        shown = {
            address: html.fromstring(each.text) for address, each in answers.items() if pages.is_page(each)
        }
        marked |= {route for page in shown.values() if MARKUP in page.find(".//main").text_content()}
        unseen += [route] * (not shown and not NO_PAGE.fullmatch(route))
        replies = [
            reply
            for address in list(shown)[:1]
            for reply in sent_with_markup(client, address, shown[address])
        ]
        wrong += [(route, fault) for answer in [*answers.values(), *replies] for fault in faults(answer)]

    assert (wrong, unseen) == ([], [])
    assert len(marked) > 40


def test_markup_in_an_upload_stays_text_in_its_report(client, admin_user):
    client.force_login(admin_user)

    def upload(suffix, content):
        return SimpleUploadedFile(f"a{MARKUP}.{suffix}", content.encode())

    good, bad = f"text\t{MARKUP[1:]}\nThe dog slept {MARKUP}\t1", f"text\tlabel\nThe dog slept.\t{MARKUP[1:]}"
    reports = [
        client.post("/admin/annotations/dataset/import/", {"dataset": "new", "uploads": upload("tsv", each)})
        for each in (good, bad)
    ]

    assert [faults(each) for each in reports] == [[], []]
    assert all("&lt;x-mark&gt;" in each.text for each in reports)


@pytest.mark.parametrize("address", ["/admin/login/", "/api/v1/docs/", "/nowhere", "/api/v1/score/", "/%00"])
def test_pages_for_strangers_hold_the_policy_too(client, db, address):
    assert faults(client.get(address, {"next": MARKUP, "lang": MARKUP})) == []
