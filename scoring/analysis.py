"""What makes a text hard: its sentences, its rare words and the classic formulas."""

from collections import Counter
from collections.abc import Iterator

from scoring.errors import Refusal
from scoring.levels import CEFR, LEVELS
from scoring.limits import check_text
from scoring.results import HardWord, Report, Result
from scoring.scorers.base import Scorer
from scoring.scorers.formulas import FORMULAS, count_words
from scoring.text.reading import Reading, read
from scoring.text.words import has_frequencies, rare_below, word_spans, zipf

DOUBTS = {
    "no_words": "The text has no words, so it has no score.",
    "unknown_words": "Most of the words are unknown in this language, so the score means little.",
    "untrained_language": "The model was not trained on this language, so the score is a guess.",
    "unparseable_reply": "The language model named no level for some or all of the text.",
}
"""What a result's flags tell a reader."""


def doubts(result: Result) -> list[str]:
    return [DOUBTS.get(flag) or result.get("error") or f"The model says: {flag}." for flag in result["flags"]]


def report_on(
    text: str, scorer: Scorer, language: str | None, target: int | None, transliterated: bool = False
) -> Report:
    check_request(text, scorer.name, scorer.scale, target)
    [result] = scorer.score([text], [language], transliterated=[transliterated])
    return report_from(text, result, target)


def check_request(text: str, model: str, scale: str, target: int | None) -> None:
    if model in FORMULAS:
        raise Refusal(f"Every report has the formulas, and {model} is one. Use a model such as fast.")
    if target and scale != CEFR:
        raise Refusal(
            f"A target needs CEFR levels, and {model} gives none. Drop it, or use a model such as fast."
        )
    check_text(text)


def report_from(text: str, result: Result, target: int | None) -> Report:
    reading = read(text, result["language"])
    levels = [sentence["level"] for sentence in result["sentences"]]
    counts = Counter(levels)
    harder = LEVELS[target:] if target else ()
    return {
        **result,
        "target": LEVELS[target - 1] if target else None,
        "above_target": [index for index, level in enumerate(levels) if level in harder],
        "levels": {level: counts[level] for level in LEVELS} if result["scale"] == CEFR else {},
        "word_count": sum(map(count_words, reading.sentences)),
        "hard_words": list(_hard_words(text, reading)),
        "formulas": {name: _formula_score(name, reading) for name in FORMULAS},
    }


def rarest_words(text: str, report: Report, most: int = 30) -> list[str]:
    by_rarity = sorted(report["hard_words"], key=lambda word: word["zipf"])
    return list(dict.fromkeys(text[word["start"] : word["end"]].lower() for word in by_rarity))[:most]


def _formula_score(name: str, reading: Reading) -> float | None:
    score = FORMULAS[name].predict([reading])[0].score if reading.spans else None
    return None if score is None else round(score, 2)


def _hard_words(text: str, reading: Reading) -> Iterator[HardWord]:
    """Rare words, but not names: those that have a capital inside a sentence and never come without one."""
    if not has_frequencies(reading.language):
        return
    sentences = [word_spans(text, *span) for span in reading.spans]
    inner = {text[start:end] for spans in sentences for start, end in spans[1:]}
    names = {word for word in inner if word.istitle() and word.lower() not in inner}
    for start, end in (span for spans in sentences for span in spans):
        frequency = zipf(text[start:end], reading.language)
        if frequency < rare_below(reading.language) and end - start > 2 and text[start:end] not in names:
            yield {"start": start, "end": end, "zipf": round(frequency, 2)}
