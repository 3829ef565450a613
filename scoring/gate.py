"""Whether a candidate's scores are better than a rival's on the same labelled texts."""

import math
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from scoring.evaluation.bootstrap import compare_rmse
from scoring.evaluation.metrics import measure

FEWEST_TEXTS = 20
TOLERANCE = 0.02
"""The share by which one language's RMSE may rise. A fit to other languages always moves it a little."""

_BEYOND_CHANCE = 3.09  # In standard errors: one time in a thousand.


class Comparison(TypedDict):
    """Both RMSEs, and the 95% interval of the candidate's minus the rival's."""

    texts: int
    candidate: float
    rival: float
    interval: list[float] | None


class Verdict(TypedDict):
    rival: str
    passed: bool
    reason: str
    method: NotRequired[str]
    overall: NotRequired[Comparison]
    languages: NotRequired[dict[str, Comparison]]


@dataclass(frozen=True)
class Evidence:
    """Each array has an entry for each text. No score comes from a fit that saw its text."""

    labels: np.ndarray
    candidate: np.ndarray
    rival: np.ndarray
    languages: np.ndarray
    groups: np.ndarray
    """Texts of one group are not independent."""
    batches: np.ndarray
    """0 for a label that the rival was given. Later ones that arrived together share a higher number."""


def judge(evidence: Evidence, rival: str) -> Verdict:
    count = len(evidence.labels)
    if count < FEWEST_TEXTS:
        reason = (
            f"Comparing it with {rival} needs {FEWEST_TEXTS} labelled texts that both can score without "
            f"having learnt from them, and there are {count}. Rate more, or compare them with `evaluate`."
        )
        return Verdict(rival=rival, passed=False, reason=reason)
    overall = _compare(evidence, np.ones(count, bool))
    languages = {
        str(code): _compare(evidence, evidence.languages == code) for code in np.unique(evidence.languages)
    }
    objection = _to_labels(evidence) or _to_errors(overall, languages, rival)
    reason = objection or f"It is better than {rival}: {_figures(overall)}."
    return Verdict(rival=rival, passed=not objection, reason=reason, overall=overall, languages=languages)


def _compare(evidence: Evidence, chosen: np.ndarray) -> Comparison:
    found = compare_rmse(
        evidence.labels[chosen], evidence.candidate[chosen], evidence.rival[chosen], evidence.groups[chosen]
    )
    return Comparison(
        texts=int(chosen.sum()),
        candidate=found.first,
        rival=found.second,
        # Rounded, so that the last bits of two equal models decide nothing.
        interval=[round(end, 4) for end in found.interval] if found.interval else None,
    )


def _to_labels(evidence: Evidence) -> str | None:
    """On labels that are noise, a model that has learnt to say their mean has the lower RMSE."""
    doubt = "Check that labels and texts belong together, and that the raters agree."
    if (everywhere := _correlation(evidence, np.ones(len(evidence.labels), bool))).chance:
        return f"Its scores follow the labels no more than chance could (r {everywhere.r:.2f}). {doubt}"
    later, errors = evidence.batches > 0, evidence.labels - evidence.candidate
    for batch in (later, *(evidence.batches == number for number in np.unique(evidence.batches[later]))):
        if min(batch.sum(), (~batch).sum()) < FEWEST_TEXTS:
            continue
        if errors[batch].std() <= errors[~batch].std():
            continue  # Texts of much the same level have a low correlation, however well they are rated.
        new, rest = _correlation(evidence, batch), _correlation(evidence, ~batch)
        if new.chance and rest.z - new.z > _BEYOND_CHANCE * math.hypot(rest.error, new.error):
            return (
                f"Its scores do not follow {batch.sum():,} of the new labels (r {new.r:.2f}) as they do the "
                f"others (r {rest.r:.2f}). {doubt}"
            )
    return None


def _to_errors(overall: Comparison, languages: dict[str, Comparison], rival: str) -> str | None:
    if overall["interval"] is None:
        return f"The texts come from too few paragraphs to compare it with {rival}. Rate texts from more."
    low, high = overall["interval"]
    if high >= 0:
        return f"It is {'worse' if low > 0 else 'not clearly better'} than {rival}: {_figures(overall)}."
    for code, own in languages.items():
        surely = own["interval"] is not None and own["interval"][0] > 0
        if surely and own["candidate"] > own["rival"] * (1 + TOLERANCE):
            return f"It is better than {rival} overall, but worse in {code}: {_figures(own)}."
    return None


def _figures(comparison: Comparison) -> str:
    return "RMSE {candidate:.3f} against {rival:.3f} on {texts:,} texts".format_map(comparison)


@dataclass(frozen=True)
class _Correlation:
    r: float
    error: float

    @property
    def z(self) -> float:
        """Fisher's transformation, whose standard error `error` is."""
        return math.atanh(self.r * 0.999999)

    @property
    def chance(self) -> bool:
        return self.z < _BEYOND_CHANCE * self.error


def _correlation(evidence: Evidence, chosen: np.ndarray) -> _Correlation:
    r = measure(evidence.labels[chosen], evidence.candidate[chosen], levels=False)["pearson"]
    return _Correlation(r or 0, 1 / math.sqrt(chosen.sum() - 3))
