"""Laying a report out for its template."""

from bisect import bisect
from collections import deque
from collections.abc import Iterator
from typing import Any

from scoring.analysis import doubts, rarest_words
from scoring.levels import LEVELS
from scoring.results import Report
from scoring.scorers.formulas import FORMULAS
from scoring.text.language import LANGUAGES, direction

_LOSS_BANDS = (3, 7, 12, 20)


def report_context(text: str, report: Report) -> dict[str, Any]:
    warnings = doubts(report)
    if report["score"] is None:
        return {"doubts": warnings, "status": " ".join(warnings)}
    formulas = {FORMULAS[name].title: score for name, score in report["formulas"].items()}
    level = f"Level {report['level']}, score" if report["level"] else "Score"
    return {
        "report": report,
        "doubts": warnings,
        "status": f"{level} {report['score']:.2f}.",
        "language": LANGUAGES.get(report["language"] or "", report["language"]),
        "direction": direction(report["language"]),
        "sentences": list(_sentences(text, report)),
        "losses": list(_losses(text, report)),
        "scale": {
            "score": _on_scale(report["score"]),
            "interval": [_on_scale(end) for end in report["interval"] or ()],
        },
        "levels": _levels(report["levels"]),
        "counted": any(report["levels"].values()),
        "formulas": {title: score for title, score in formulas.items() if score is not None},
        "undefined": [title for title, score in formulas.items() if score is None],
        "hard_words": rarest_words(text, report),
    }


def _levels(counts: dict[str, int]) -> list[dict[str, Any]]:
    most = max([1, *counts.values()])
    return [
        {"name": name, "count": count, "percent": 100 * count / most, "start": _on_scale(number - 0.5)}
        for number, (name, count) in enumerate(counts.items(), 1)
    ]


def _on_scale(score: float) -> float:
    """A score's place, in percent, on a bar with an equal band for each level."""
    return 100 * (score - 0.5) / len(LEVELS)


def _sentences(text: str, report: Report) -> Iterator[dict[str, Any]]:
    """Each sentence, with what stands before it, in parts that are hard words or not."""
    hard, above, done = deque(report["hard_words"]), set(report["above_target"]), 0
    for index, sentence in enumerate(report["sentences"]):
        before, parts, done = text[done : sentence["start"]], [], sentence["start"]
        while hard and hard[0]["start"] < sentence["end"]:
            word = hard.popleft()
            parts.append((text[done : word["start"]], text[word["start"] : word["end"]]))
            done = word["end"]
        parts.append((text[done : sentence["end"]], ""))
        done = sentence["end"]
        yield {**sentence, "before": before, "parts": parts, "above": index in above}


def _losses(text: str, report: Report) -> Iterator[dict[str, Any]]:
    """Each word with its loss, and what stands before and after it."""
    words = report.get("words", [])
    following = [word["start"] for word in words[1:]] + [len(text)]
    for index, (word, end) in enumerate(zip(words, following, strict=False)):
        yield {
            "before": "" if index else text[: word["start"]].lstrip(),
            "word": text[word["start"] : word["end"]],
            "after": text[word["end"] : end],
            "loss": f"{word['loss']:.1f}",
            "band": bisect(_LOSS_BANDS, word["loss"]),
        }
