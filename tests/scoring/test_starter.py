"""The shipped models. Most of these need their real encoders, and run under `make test-starter`."""

from itertools import pairwise

import pytest

import readscale
from scoring.catalog import STARTERS
from scoring.manifest import read_manifest
from scoring.scorers.embedding_svm import ENCODER, usual_encoder

EASY_AND_HARD = {
    "ar": (
        "أنا أحب أمي.",
        "تقتضي المقاربة الإبستمولوجية تفكيك المسلمات الضمنية التي ينبني عليها الخطاب الفلسفي المعاصر وإعادة مساءلتها.",
    ),
    "en": (
        "I have a red bag.",
        "The tribunal's ostensibly procedural ruling has profound ramifications for the doctrine of sovereign immunity.",
    ),
    "fr": (
        "J'ai un petit chat.",
        "Nonobstant la jurisprudence antérieure, la cour entérine une acception singulièrement restrictive de la souveraineté.",
    ),
    "hi": (
        "यह मेरा घर है।",
        "संवैधानिक न्यायशास्त्र में संप्रभुता की अवधारणा का पुनर्मूल्यांकन वैश्वीकरण के अंतर्विरोधों के परिप्रेक्ष्य में अपरिहार्य हो गया है।",
    ),
    "ru": (
        "Это мой дом.",
        "Эпистемологические предпосылки данной концепции обусловливают принципиальную несводимость сознания к нейрофизиологическому субстрату.",
    ),
}


@pytest.mark.parametrize("name", ["fast", "accurate", "passage"])
def test_a_starter_is_small_pinned_and_has_a_card(name):
    manifest = read_manifest(STARTERS / name)

    assert sum(file.stat().st_size for file in (STARTERS / name).rglob("*")) <= 8_000_000
    assert all(len(each["encoder"]["revision"]) == 40 for each in manifest.get("members", [manifest]))
    assert "non-commercial" in (STARTERS / name / "README.md").read_text()


def test_training_needs_no_download_beyond_that_of_fast():
    student = usual_encoder(STARTERS / "fast")

    assert (student.id, student.revision, student.digest) == (ENCODER.id, ENCODER.revision, ENCODER.digest)


@pytest.mark.starter
@pytest.mark.parametrize("language", EASY_AND_HARD)
@pytest.mark.parametrize("name", ["fast", "accurate"])
def test_it_tells_easy_from_hard(name, language):
    easy, hard = readscale.score(EASY_AND_HARD[language], name)

    assert (easy["language"], hard["language"], easy["flags"], hard["flags"]) == (language, language, [], [])
    assert easy["score"] < 2
    assert hard["score"] > 3.8
    assert readscale.Predictor(language, name).predict(EASY_AND_HARD[language][0]) <= 2


@pytest.mark.starter
def test_capitals_and_company_change_no_score():
    texts = [text for pair in EASY_AND_HARD.values() for text in pair]
    alone = [readscale.score([text.upper()])[0]["score"] for text in texts]

    assert alone == pytest.approx([result["score"] for result in readscale.score(texts)], abs=0.0101)


@pytest.mark.starter
def test_a_growing_easy_text_stays_easy_and_takes_no_step():
    things = ["bag", "cat", "car", "hat", "pen", "ball", "book", "dog", "bed", "cup", "bike", "box"]
    sentences = [f"My friend has a big {thing} at home." for thing in things]
    scores = [each["score"] for each in readscale.score(" ".join(sentences[:n]) for n in range(1, 13))]

    assert max(scores) < 2
    assert max(abs(after - before) for before, after in pairwise(scores)) < 0.25


@pytest.mark.starter
def test_passage_places_an_easy_and_a_hard_text_within_clear():
    story = "Sam has a dog. The dog is called Max. They play in the park after school. Max runs for the ball. Then they go home to eat."
    essay = f"{EASY_AND_HARD['en'][1]} Its jurisdictional reasoning, notwithstanding the dissent's objections, presupposes an untenable conception of comity."

    easy, hard = readscale.score([story, essay], "passage")

    assert (easy["scale"], easy["level"]) == ("ease", None)
    assert easy["percentile"] > 80
    assert hard["percentile"] < 25
    assert easy["interval"][0] < easy["score"] < easy["interval"][1]
