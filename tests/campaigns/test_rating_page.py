"""The rating page in a real browser."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotations.models import Comparison, Place, Rating
from annotations.services.campaigns.setup import change_campaign
from tests.campaigns.acting import true_level
from tests.conftest import PASSWORD

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}


def wait_for(page, done):
    expect(page.locator("#done")).to_have_text(f"{done} done")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def go_offline(page):
    """The switch may reach the page late, so go on only when one of its requests has failed."""
    page.context.set_offline(True)
    answers = (page.evaluate("fetch(location).then(() => true, () => false)") for _ in range(100))
    assert not all(answers)


def shown(page):
    return page.locator(".words").all_text_contents()


def stored(*fields):
    return list(Rating.objects.filter(current=True).order_by("pk").values_list(*fields))


def test_rating_in_arabic_by_keyboard_alone(page_for, add_texts, start, rater):
    add_texts(3, "ar", "<b>جملة</b> بسيطة للقراءة", context="ما قبلها")
    start(guidelines="<b>Read</b> slowly")
    page = page_for()
    page.goto("/admin/")
    expect(page.locator("[name=username]")).to_be_focused()
    page.keyboard.type(rater.username)
    press(page, "Tab")
    page.keyboard.type(f"{PASSWORD}\n")
    expect(page.get_by_role("dialog")).to_contain_text("<b>Read</b> slowly")
    keyboard = page.context.new_cdp_session(page)

    def arabic(key, code):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})

    press(page, "Enter")
    expect(page.locator("[lang=ar][dir=rtl] .words")).to_contain_text("<b>جملة</b>")
    expect(page.get_by_text("ما قبلها")).to_be_hidden()
    arabic("ؤ", "KeyC")
    expect(page.get_by_text("ما قبلها")).to_be_visible()
    first = shown(page)
    arabic("ف", "KeyT"), arabic("٣", "Digit3")
    wait_for(page, 1)
    arabic("ع", "KeyU")
    wait_for(page, 0)
    assert shown(page) == first
    arabic("٤", "Digit4")
    wait_for(page, 1)
    arabic("س", "KeyS"), arabic("٢", "Digit2")
    wait_for(page, 2)
    arabic("&", "Digit1")

    expect(page.get_by_text("Nothing more to rate")).to_be_visible()
    assert stored("level", "transliterated", "revision") == [(4, True, 2), (1, False, 1)]
    assert Place.objects.exclude(skip_reason="").get().skip_reason == "Not in my language"


def test_keys_still_work_after_hundreds_of_texts(page_for, add_texts, start, rater):
    add_texts(201)
    start()
    page = page_for(rater, reduced_motion="reduce")
    wait_for(page, 0)
    page.evaluate("""async () => {
        for (let done = 0; done < 200; done++) {
            const key = document.querySelector(".words").textContent.at(-1);
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
            while (document.querySelector("[aria-busy=true]")) await new Promise((go) => setTimeout(go, 2));
        }
    }""")
    press(page, shown(page)[0][-1])

    wait_for(page, 201)
    assert [level - true_level(text) for level, text in stored("level", "text__content")] == [0] * 201


def test_ranking_by_mouse_and_keyboard(page_for, add_texts, start, rater):
    add_texts(10)
    start(mode="rank")
    page = page_for(rater)
    wait_for(page, 0)
    a, b, c, d, e = shown(page)
    rows = page.locator(".rung")
    rows.nth(3).drag_to(rows.nth(0), target_position={"x": 100, "y": 5}, steps=5)
    press(page, "ArrowDown", "Shift+ArrowDown")
    rows.nth(4).get_by_label("Move up").click()
    assert shown(page) == [d, b, a, e, c]

    press(page, "Enter", "1", "4", "2")
    expect(page.locator("#conflict")).to_be_visible()
    page.reload()
    expect(page.locator(".clash .words")).to_have_text([b, a])
    press(page, "o", "Enter")
    expect(page.locator("#conflict")).to_be_hidden()
    press(page, "s")
    page.get_by_label("Another reason").fill("Cut off")
    press(page, "Enter")
    rows.nth(4).get_by_role("button", name="C2").click()
    press(page, "Enter")

    wait_for(page, 1)
    assert sorted(stored("rank", "level", "text__content")) == [(1, 1, d), (2, 2, a), (3, 4, b), (4, 6, c)]
    assert Place.objects.get(skip_reason="Cut off").item.text.content == e
    press(page, "u")
    wait_for(page, 0)
    assert shown(page) == [d, a, b, c, e]


def test_a_phone_says_that_it_is_offline_however_far_down_the_rater_is(page_for, add_texts, start, rater):
    add_texts(5, stem="A long sentence. " * 12)
    start(mode="rank")
    page = page_for(rater, **PHONE)
    page.get_by_role("button", name="Now rate them").tap()
    for level in page.get_by_role("button", name="B1").all():
        level.tap()
    go_offline(page)
    page.get_by_role("button", name="Submit").tap()

    expect(page.get_by_text("The connection has dropped")).to_be_in_viewport()
    page.context.set_offline(False)
    wait_for(page, 1)
    assert stored("level") == [(3,)] * 5


def test_comparing_on_a_phone(page_for, add_texts, start, rater):
    add_texts(3, stem="Averylongwordwithoutanybreak" * 3)
    start(mode="compare")
    page = page_for(rater, **PHONE)
    chosen = []
    for done, side in enumerate(["first", "second"]):
        wait_for(page, done)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        chosen.append(shown(page)[done])
        page.get_by_role("button", name=f"The {side} is easier").tap()

    expect(page.get_by_text("Nothing more to rate")).to_be_visible()
    assert [comparison.easier.content for comparison in Comparison.objects.order_by("pk")] == chosen


@pytest.fixture
def rating(page_for, add_texts, start, rater):
    add_texts(3)
    start()
    page = page_for(rater)
    wait_for(page, 0)
    return page


def test_a_dropped_connection_or_an_expired_login_loses_no_rating(rating, rater):
    go_offline(rating)
    press(rating, "2", "5")
    expect(rating.get_by_text("The connection has dropped. Your answer is kept")).to_be_visible()
    rating.context.set_offline(False)
    wait_for(rating, 1)

    Session.objects.all().delete()
    press(rating, "4")
    expect(rating.get_by_text("Your login has expired. Your answer is kept")).to_be_visible()
    rating.get_by_role("link", name="Log in again").click()
    rating.fill("[name=username]", rater.username)
    rating.fill("[name=password]", PASSWORD)
    press(rating, "Enter")

    wait_for(rating, 2)
    assert stored("level", "revision") == [(2, 1), (4, 1)]


def test_a_slip_of_the_hand_or_a_pause_spoils_nothing(rating, rater):
    rating.keyboard.down("3")
    wait_for(rating, 1)
    rating.keyboard.down("3")
    change_campaign(rater.memberships.get().campaign, state="paused")
    rating.get_by_role("button", name="C1, Advanced").dblclick()

    expect(rating.get_by_text("The lead has paused this campaign")).to_be_visible()
    assert stored("level") == [(3,), (5,)]


def test_two_offline_tabs_keep_each_others_answers(rating):
    other = rating.context.new_page()
    other.goto(rating.url)
    wait_for(other, 0)
    press(rating, "2")
    wait_for(rating, 1)
    for tab, key in [(rating, "6"), (other, "3")]:
        go_offline(tab)
        press(tab, key)
        expect(tab.get_by_text("Your answer is kept")).to_be_visible()
    context, address = rating.context, rating.url
    rating.close(), other.close()
    assert stored("level") == [(2,)]
    context.set_offline(False)
    later = context.new_page()
    later.goto(address)

    wait_for(later, 2)
    assert sorted(stored("level")) == [(3,), (6,)]
