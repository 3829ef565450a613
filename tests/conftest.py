import os
import shutil

import pytest
from click.testing import CliRunner
from django.db import connections
from hypothesis import settings as hypothesis_settings
from rest_framework.test import APIClient

from annotations.models import Dataset, Role, User
from annotations.services.tokens import issue_token
from readscale.cli import main

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")

pytest_plugins = ["tests.tiny"]

PASSWORD = "a test password"


@pytest.fixture
def make_user(db):
    def make(name, role=Role.ANNOTATOR):
        return User.objects.create_user(name, password=PASSWORD, role=role)

    return make


@pytest.fixture
def admin_user(make_user):
    return make_user("admin", Role.ADMIN)


@pytest.fixture
def dataset(db):
    return Dataset.objects.create(name="pilot")


@pytest.fixture
def api_for():
    """An API client that holds a user's token."""

    def make(user):
        return APIClient(headers={"Authorization": f"Bearer {issue_token(user)}"})

    return make


@pytest.fixture
def api(api_for, admin_user):
    return api_for(admin_user)


@pytest.fixture
def cli():
    """Run `readscale` in this process. An exception other than a refusal fails the test."""

    def run(*arguments, **options):
        return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False, **options)

    return run


@pytest.fixture
def browser(monkeypatch):
    from playwright.sync_api import expect, sync_playwright

    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Browser tests need Chromium on PATH.")
    # Playwright runs an event loop in this thread, which Django takes for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
        connections.close_all()  # Those opened under the loop are out of reach once it has ended.


@pytest.fixture
def page_for(live_server, transactional_db, browser):
    """A browser page on the live server, logged in as a user. A script error fails the test."""
    errors = []

    def make(user=None, **context):
        page = browser.new_context(base_url=live_server.url, **context).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        if user is not None:
            page.goto("/admin/login/")
            page.fill("[name=username]", user.username)
            page.fill("[name=password]", PASSWORD)
            with page.expect_navigation():
                page.click("[type=submit]")
        return page

    yield make
    assert not errors
