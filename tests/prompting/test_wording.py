import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.prompting.demonstrations import Demonstration, draw_by_language
from scoring.prompting.settings import Settings
from scoring.prompting.wording import level_in

POOL = [
    Demonstration(f"{language} {domain} {level} {copy}", language, domain, level)
    for language in ("en", "fr")
    for domain in ("law", "news", "poems", "talk")
    for level in range(1, 7)
    for copy in range(2)
]


@pytest.mark.parametrize(
    ("reply", "level"),
    [
        *(("3", 3), ("Level: 4", 4), ("**b2**", 4), ("Level: 5 (C1).", 5), ("About 3.5", 3.5)),
        *(("2/6", 2), ("On a scale from 1 to 6, it is 4 out of 6.", 4), ("4\n\nIt has 2 clauses.", 4)),
        *(("Level: 4\nIt has 2 clauses.", 4), ("<think>2 or 3?</think>3", 3)),
    ],
)
def test_a_level_is_found_in_a_reply(reply, level):
    assert level_in(reply) == level


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Hard.",
        "7",
        "0",
        "12",
        "-3",
        "6.5",
        "3 or 4",
        "3-4",
        "B1 (5)",
        "<think>Maybe 2",
        "2nd",
        "1. Short words",
    ],
)
def test_a_reply_without_exactly_one_level_is_not_guessed_at(reply):
    assert math.isnan(level_in(reply))


@given(st.text("0123456789ABC.,/- \n<>think"))
def test_no_reply_leaves_the_scale(reply):
    assert math.isnan(level_in(reply)) or 1 <= level_in(reply) <= 6


@given(st.integers(0, 12), st.integers(1, 6), st.integers(0, 1000))
def test_demonstrations_spread_over_domains_and_levels(shots, domains, seed):
    drawn = draw_by_language(POOL, Settings(shots=shots, domains=domains), seed)

    for language in ("en", "fr"):
        own = drawn[language]
        assert len(set(own)) == shots
        assert all(each.language == language for each in own)
        assert len({each.domain for each in own}) == min(shots, domains, 4)
        assert len({each.level for each in own}) == min(shots, 6)
    assert drawn == draw_by_language(POOL[::-1], Settings(shots=shots, domains=domains), seed)


def test_a_language_with_few_texts_shares_the_demonstrations_of_the_others():
    drawn = draw_by_language([*POOL, Demonstration("Кошка.", "ru", "news", 1)], Settings(), 0)

    assert set(drawn) == {"en", "fr", "*"}
    assert set(drawn["*"]) < {*drawn["en"], *drawn["fr"]}
