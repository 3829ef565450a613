import pytest

from tests.conftest import PASSWORD
from tests.installation import until
from tests.security import pages, world

pytestmark = pytest.mark.slow

WATCH = "addEventListener('securitypolicyviolation', event => violated(event.violatedDirective))"


def watched(page):
    violations = []
    page.expose_function("violated", lambda directive: violations.append((page.url, directive)))
    page.add_init_script(WATCH)
    return violations


def test_no_page_breaks_the_policy_or_shows_markup(page_for, client):
    admin = world.build(world.MARKUP)["admin"]
    admin.set_password(PASSWORD), admin.save(), client.force_login(admin)
    page = page_for(admin)
    violations, visited = watched(page), []

    for route in pages.routes():
        shown = [address for address in pages.addresses(route) if pages.is_page(client.get(address))]
        # The rating page is drawn by a script, and differently in each mode.
        for address in shown if route.startswith("/admin/work/") else shown[:1]:
            page.goto(address)
            if route == "/admin/work/<str:name>/":
                page.wait_for_selector("main [lang]:has-text('x-mark')")
            assert page.locator("x-mark, [x-mark]").count() == 0, address
            visited.append(address)

    assert len(visited) > 60
    assert violations == []


def test_nor_does_the_report_that_a_script_draws(page_for, admin_user, publish):
    publish("tiny")
    page = page_for(admin_user)
    violations = watched(page)
    page.goto("/admin/analyse/")
    page.select_option("[name=model]", "tiny")
    page.fill("textarea", f"The dog slept. {world.MARKUP}")
    page.click("[value=Analyse]")
    page.wait_for_selector("#report :has-text('x-mark')", timeout=120_000)

    assert page.locator("x-mark, [x-mark]").count() == 0
    assert violations == []


def test_a_stranger_can_try_the_api_and_an_inline_script_cannot_run(page_for):
    page = page_for()
    violations = watched(page)
    for address in ["/admin/login/", "/nowhere", "/api/v1/docs/"]:
        page.goto(address)
    page.click("[data-path='/api/v1/score/']")
    page.click("text=Try it out")
    page.click("button.execute")
    page.wait_for_selector(".live-responses-table :text('401')")
    page.click(".scheme-container button.authorize")
    page.wait_for_selector(".modal-ux")
    assert violations == []

    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))")

    assert not page.evaluate("window.ran")
    until(lambda: page.evaluate("1") and violations)  # Playwright hands events over during a call.
