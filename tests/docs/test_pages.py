import re
import shlex

import click
import pytest
from rest_framework.schemas.generators import EndpointEnumerator

from readscale.cli import COMMANDS, main
from tests.docs.manual import MANUAL, ROOT, examples

PAGES = {*MANUAL, *ROOT.glob("*.md"), *ROOT.glob("scoring/starters/*/README.md")}
MOST_NOT_RUN = 22


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_in_the_manual(command):
    assert any(f"readscale {command}" in page.read_text() for page in MANUAL)


def test_every_route_of_the_api_is_in_the_manual():
    manual = "".join(page.read_text() for page in MANUAL)
    routes = {path for path, *_ in EndpointEnumerator().get_api_endpoints() if path.startswith("/api/")}
    words = {word for route in routes for word in re.findall(r"/([a-z-]+)(?=/)", route)}

    assert "score" in words
    assert sorted(word for word in words if not re.search(f"[`/ ]{word}/", manual)) == []


def test_the_readme_lists_every_page():
    readme, *others = MANUAL

    assert [page.name for page in others if f"](docs/{page.name})" not in readme.read_text()] == []


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")

    assert broken == []


def test_few_examples_are_excused_from_running():
    excused = [f"{page.name}: {each.not_run}" for page in MANUAL for each in examples(page) if each.not_run]

    assert len(excused) <= MOST_NOT_RUN, "\n".join(excused)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.stem)
def test_even_those_name_real_commands_and_options(page):
    scripts = "".join(each.script for each in examples(page) if each.not_run).replace("\\\n", " ")

    for line in re.findall(r"(?:^|[ /])(?<!-A )readscale ([a-z][^\n|&>]*)", scripts, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
            assert command, line
        options = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= options, line
