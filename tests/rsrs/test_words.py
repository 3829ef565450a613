import math

from hypothesis import given
from hypothesis import strategies as st

from scoring.rsrs.sentences import read_sentence
from scoring.text.words import has_words
from tests.rsrs.reference import losses_of


def words_of(text, result):
    return [text[word["start"] : word["end"]] for word in result["words"]]


def test_offsets_point_into_the_text_as_given(plain):
    text = "🎉 “The ﬁrst” cafe\u0301, 12 exam-\nples.\n\nवह घर गया।"

    [result] = plain.score([text], ["en"])

    assert words_of(text, result) == ["The", "ﬁrst", "cafe\u0301", "exam-\nples", "वह", "घर", "गया"]


def test_the_way_a_sentence_is_typed_changes_no_loss(plain):
    typed = ["The dog's café is fine.", "The  dog’s cafe\u0301\nis ﬁ\u00adne .", "THE DOG'S CAFÉ IS FINE."]

    first, *others = map(losses_of, plain.score(typed, ["en"] * 3))

    assert others == [first, first]


@given(st.text("aBé .,'-(1жهि中", max_size=30).map(str.strip))
def test_a_tidy_sentence_is_read_as_one_that_needs_tidying(rest):
    tidy, untidy = (read_sentence(text, (0, len(text))) for text in (f"it's {rest}x", f"it’s {rest}x"))

    assert tidy == untidy


@given(st.text("aBé ﷺ.,'`-\n1ж\u0301\u200d\u0640\u3164हि™中", max_size=40).filter(has_words))
def test_any_text_gets_words_in_order_inside_its_sentences(plain, text):
    [result] = plain.score([text], ["en"])
    ends = [end for word in result["words"] for end in (word["start"], word["end"])]

    assert ends == sorted(ends)
    assert all(map(has_words, words_of(text, result)))
    assert math.isfinite(result["score"])
    for word in result["words"]:
        assert any(
            each["start"] <= word["start"] < word["end"] <= each["end"] for each in result["sentences"]
        )
