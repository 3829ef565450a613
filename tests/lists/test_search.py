import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.models import Dataset, Rating, Text
from annotations.services import among
from annotations.services.search import search_ratings, search_texts
from annotations.services.signatures import signatures
from annotations.services.texts import save_text

TEXTS = [
    "Жизнь прекрасна.",
    "Une vie d'été",
    "Une vie d'e\u0301te\u0301",
    "والكتاب جديد",
    "ΟΔΌΣ",
    "x" * 10_000 + " tail",
]
SEARCHES = {
    "ЖИЗН": [0],
    "зн": [0],
    "ÉTÉ vie": [1, 2],
    '"vie d\'été"': [1, 2],
    '"été vie"': [],
    "كتاب": [3],
    "οδός": [4],
    "tail": [5],
    "ROW-3": [3],
    "жизнь vie": [],
}


@pytest.fixture(params=[among.FEW, 0], ids=["few matches", "many matches"])
def texts(request, db, monkeypatch):
    monkeypatch.setattr(among, "FEW", request.param)
    dataset = Dataset.objects.create(name="mixed")
    made = [
        Text(dataset=dataset, content=t, language="en", external_id=f"row-{n}") for n, t in enumerate(TEXTS)
    ]
    for text in made:
        save_text(text)
    return made


def found(query):
    return list(search_texts(Text.objects.order_by("pk"), query))


def test_a_search_finds_any_part_of_a_text_in_any_case(texts):
    assert {query: [texts.index(text) for text in found(query)] for query in SEARCHES} == SEARCHES


def test_an_edited_text_is_found_by_its_new_words(texts):
    texts[0].content = "Новая редакция."
    save_text(texts[0])

    assert (found("редакция"), found("жизнь")) == ([texts[0]], [])


def test_a_text_without_a_signature_is_found(texts):
    bare = Text.objects.create(dataset=texts[0].dataset, content="Другая жизнь.", language="ru")

    assert found("жизнь") == [texts[0], bare]


def test_ratings_are_found_by_their_text_or_their_rater(texts, make_user):
    raters = [make_user("ada"), make_user("vie-rater")]
    first, second, third = (
        Rating.objects.create(text=texts[text], rater=raters[rater], level=3)
        for text, rater in [(0, 0), (1, 0), (3, 1)]
    )
    ratings = Rating.objects.order_by("pk")

    assert list(search_ratings(ratings, "жизнь")) == [first]
    assert list(search_ratings(ratings, "зн")) == [first]
    assert list(search_ratings(ratings, "vie")) == [second, third]


def test_an_imported_text_is_found_by_an_id_that_came_later(db, cli, tmp_path):
    for number, content in enumerate(["text\nA short walk.\n", "text,id\nA short walk.,late-17\n"]):
        (path := tmp_path / f"{number}.csv").write_text(content)
        cli("import", path, "--dataset", "walks", "--lang", "en")

    assert found("late-17 walk") == [Text.objects.exclude(signature_0=None).get()]


@given(st.text("abıIİßẞςσΣЖжé \n\u0301😀", max_size=30), st.data())
def test_a_text_has_every_bit_of_each_part_of_it_in_any_case(text, data):
    start = data.draw(st.integers(0, len(text)))
    cases = [[case for case in (c, c.lower(), c.upper()) if len(case) == 1] for c in text[start : start + 8]]
    part = "".join(data.draw(st.sampled_from(each)) for each in cases)

    whole, mask = signatures([text, part])

    assert [bits & wanted for bits, wanted in zip(whole, mask, strict=True)] == mask


def test_a_signature_rules_other_words_out():
    whole, mask = signatures(["The dog slept on the floor.", "kitchen"])

    assert any(wanted & ~bits for bits, wanted in zip(whole, mask, strict=True))
