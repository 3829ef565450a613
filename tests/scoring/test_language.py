import random
from collections import Counter

import pytest
import wordfreq

from scoring.errors import Refusal
from scoring.text.cleaning import plain
from scoring.text.language import LANGUAGES, check_language, detect_language
from scoring.text.signs import evident_language
from scoring.text.words import find_words, zipf


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Stop.", "en"),
        ("THE SHOP IS SHUT.", "en"),
        ("Merci beaucoup.", "fr"),
        ("Кот спит.", "ru"),
        ("हम घर गए।", "hi"),
        ("أين القلم؟", "ar"),
        ("Wir gehen morgen früh zusammen einkaufen.", "de"),
        ("Mañana vamos a comprar pan en el mercado.", "es"),
        ("今天天气很好，我们去公园吧。", "zh"),
    ],
)
def test_detection(text, language):
    assert detect_language(text) == language


def test_a_long_text_is_not_judged_by_its_opening():
    assert detect_language("All rights are reserved. " * 90 + "Мы пришли домой поздно. " * 900) == "ru"


@pytest.mark.parametrize("code", ["fr", "FR", "fr-CA", "fr_FR", " French "])
def test_a_code_may_be_written_in_several_ways(code):
    assert check_language(code) == "fr"


def test_an_unknown_code_is_refused():
    with pytest.raises(Refusal, match="'xx' is not a language code"):
        check_language("xx")


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("WE SANG ALL NIGHT.", "We sang all night."),
        ("МЫ ПЕЛИ.", "Мы пели."),
        ("It’s “late”,\u00a0again.", 'It\'s "late", again.'),
        ("Il dit «\u202foui\u202f»\u00a0!", 'Il dit "oui"!'),
        ("e\u0301te\u0301", "été"),
        ("а\u0301томный и\u0306од", "атомный йод"),
        ("a ﬂat traf\u00adﬁc sign", "a flat traffic sign"),
        ("a traf-\nfic sign", "a traffic sign"),
        ("\u200fكتـــاب ﻻ", "كتاب لا"),
        ("\u095bरा क्\u200dषमा", "ज\u093cरा क्षमा"),
    ],
)
def test_ways_of_typing_a_text_read_alike(typed, clean):
    assert plain(typed) == plain(clean)


def test_hindi_words_keep_their_vowel_signs():
    assert find_words("हिन्दी किताबें, 12") == ["हिन्दी", "किताबें"]


@pytest.mark.parametrize(
    ("word", "language"), [("L’école", "fr"), ("كِتَاب", "ar"), ("Don’t", "en"), ("ज़रूर", "hi")]
)
def test_common_words_are_found_however_they_are_written(word, language):
    assert zipf(word, language) > 4


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Il a vu le film The Lord of the Rings avec son ami.", "fr"),
        ("Il a un but et on a un plan pour la fin.", "fr"),
        ("Das ist ein Hund und er will in den Garten.", "de"),
        ("No me gusta la casa de mi hermano en la ciudad.", "es"),
        ("We went to the market and then we came home.", "en"),
    ],
)
def test_words_that_english_shares_do_not_make_a_text_english(text, language):
    assert detect_language(text) == language


def drawn_sentences(language):
    """A thousand runs of ten words, each word as likely as it is in real text."""
    frequencies = wordfreq.get_frequency_dict(language, "small")
    words = random.Random(0).choices(list(frequencies), list(frequencies.values()), k=10_000)
    return [" ".join(words[start : start + 10]) for start in range(0, len(words), 10)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_signs_of_a_language_often_settle_it(language):
    found = Counter(map(evident_language, drawn_sentences(language)))

    assert found.keys() == {language, None}
    assert found[language] > 150


@pytest.mark.parametrize("neighbour", ["nl", "de", "ca", "pt", "ro", "it", "uk", "bg", "mk", "fa", "ur"])
def test_a_neighbour_hardly_ever_shows_those_signs(neighbour):
    assert list(map(evident_language, drawn_sentences(neighbour))).count(None) >= 995


@pytest.mark.parametrize(
    "text",
    [
        "Мы былі на возеры з сябрамі.",
        "मी आज शाळेत गेलो की नाही ते सांग.",
        "तिमी के गर्दै छौ, को आयो?",
    ],
)
def test_belarusian_marathi_and_nepali_are_left_to_the_identifier(text):
    assert evident_language(text) is None
