import pytest

import readscale
from scoring.text.syllables import syllables

# 2 sentences, 10 words, 43 letters, 15 syllables, and 2 words of three syllables.
ENGLISH = "The dog ate a banana. Seven elephants walked home now."


@pytest.mark.parametrize(
    ("model", "language", "text", "expected"),
    [
        ("length", "en", ENGLISH, 10 / 2),
        ("flesch", "en", ENGLISH, 206.835 - 1.015 * 5 - 84.6 * 1.5),
        ("fkgl", "en", ENGLISH, 0.39 * 5 + 11.8 * 1.5 - 15.59),
        ("ari", "en", ENGLISH, 4.71 * 4.3 + 0.5 * 5 - 21.43),
        ("smog", "en", ENGLISH, 1.043 * 30**0.5 + 3.1291),
        ("flesch", "fr", "Le petit garçon mange une pomme.", 207 - 1.015 * 6 - 73.6 * 8 / 6),
        ("flesch", "ru", "Мама читает книгу.", 206.835 - 1.3 * 3 - 60.1 * 7 / 3),
        ("length", "hi", "हम घर पर रहे।", 4),
        ("length", "en", "A well-known pen - it costs $3.50.", 6),
        # 3 short syllables; then 1 short, 1 long and 1 stressed, which make 5 and so a complex word.
        ("osman", "ar", "كَتَبَ كِتَابٌ.", 200.791 - 1.015 * 2 - 24.181 * (8 + 1) / 2),
        # 5 short syllables and 1 long make 7. With 7 letters, it is long, complex and faseeh.
        ("osman", "ar", "يَتَكَلَمُونَ.", 200.791 - 1.015 * 1 - 24.181 * (7 + 3) / 1),
    ],
)
def test_worked_values(model, language, text, expected):
    [result] = readscale.score([text], model, language)

    assert result["score"] == pytest.approx(expected, abs=0.006)
    assert (result["level"], result["flags"]) == (None, [])


@pytest.mark.parametrize("model", ["length", "flesch", "fkgl", "ari", "smog"])
def test_length_of_text_does_not_move_a_formula(model):
    once, often = readscale.score([ENGLISH, f"{ENGLISH} " * 3000], model, "en")

    assert once["score"] == often["score"]
    assert len(often["sentences"]) == 6000


@pytest.mark.parametrize(
    ("model", "text"), [("osman", ENGLISH), ("flesch", "हम घर पर रहे।"), ("smog", "Кот спит.")]
)
def test_a_formula_says_where_it_is_not_defined(model, text):
    [result] = readscale.score([text], model)

    assert (result["score"], result["flags"]) == (None, ["unsupported_language"])
    assert "is not defined for" in result["error"]


def test_osman_marks_text_without_vowel_signs():
    assert readscale.score(["كتب الولد."], "osman")[0]["flags"] == ["estimated_syllables"]


def test_a_stray_vowel_sign_does_not_make_a_word_count_as_vowelled():
    plain, marked = readscale.score(["الرمز المستخدم.", "الرمز المستخدَم."], "osman", "ar")

    assert (marked["score"], marked["flags"]) == (plain["score"], ["estimated_syllables"])


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "the make jumped eyes through don't whole league"),
        (2, "table wanted boxes being lately didn't hundred science people"),
        (3, "area beautiful radio happier realise"),
        (5, "university creativity"),
    ],
)
def test_english_syllables(count, words):
    assert {word: syllables(word, "en") for word in words.split()} == dict.fromkeys(words.split(), count)
