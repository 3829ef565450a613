"""Which texts each model of a study learns from, and which it is tested on."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scoring.errors import Refusal
from scoring.evaluation.plans import ALL, Plan
from scoring.training.examples import Example
from scoring.training.seen import text_digests

_SMALLEST_SIZE = 50
_TESTED_ONE_IN = 5
_MOST_HOLD_OUTS = 50


class Trial(NamedTuple):
    """One row of a study. It holds positions among the texts to learn from, and among those to test on."""

    source: str
    target: str
    training: np.ndarray
    tested: np.ndarray


class Pool:
    """Labelled texts as columns."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.digests = text_digests(each.text for each in examples)
        self.labels = np.array([each.label for each in examples], dtype=np.float64)
        self.languages = np.array([each.language for each in examples], dtype=str)
        self.domains = np.array([each.domain for each in examples], dtype=str)
        self.splits = np.array([each.split for each in examples], dtype=str)

    def take(self, positions: np.ndarray) -> list[Example]:
        return [self.examples[position] for position in positions]


class Design:
    """`source` and `target` may be one pool. No trial learns from a text that it tests, or from its twin."""

    def __init__(self, plan: Plan, source: Pool, target: Pool, seed: int) -> None:
        self._plan, self._source, self._target, self._seed = plan, source, target, seed
        self._testable = (target.splits == plan.split) | (plan.split == ALL)
        self._trainable = np.full(len(source.examples), True)
        if plan.split != ALL:
            reserved = [source.digests[source.splits == "test"], target.digests[target.splits == "test"]]
            self._trainable = ~np.isin(
                source.digests, np.concatenate([*reserved, target.digests[self._testable]])
            )

    def trials(self) -> list[Trial]:
        if not self._trainable.any():
            raise Refusal(
                f"No labelled text is left to train on once the {self._plan.split} split is set aside. "
                "Test on the split `all`, or import texts to train on."
            )
        design = {"curve": self._curve, "domains": self._domains, "languages": self._languages}
        return list(design[self._plan.study]())

    def _curve(self) -> Iterator[Trial]:
        """Each training set holds the one before it."""
        tested = self._testable
        if self._plan.split == ALL and self._source is self._target:
            tested = self._target.digests % _TESTED_ONE_IN == 0
        whole = self._trial("", "all", self._trainable, tested)
        order = np.random.default_rng(self._seed).permutation(whole.training)
        size = _SMALLEST_SIZE
        while 1.25 * size < len(order):
            yield whole._replace(source=f"{size:,} texts", training=np.sort(order[:size]))
            size *= 2
        yield whole._replace(source=f"{len(order):,} texts")

    def _domains(self) -> Iterator[Trial]:
        known = sorted(set(self._target.domains[self._testable].tolist()) - {""})
        if not known:
            raise Refusal("None of the texts to test has a domain. Import them with a column `domain`.")
        sets = self._plan.hold_out or [[name] for name in known]
        if len(sets) > _MOST_HOLD_OUTS:
            raise Refusal(
                f"That is {len(sets):,} models, and a study trains at most {_MOST_HOLD_OUTS}. "
                "Name the domains to hold out."
            )
        for names in sets:
            _check_known(names or [""], known, "to test is in the domain")
            training = self._trainable & ~np.isin(self._source.domains, names)
            tested = self._testable & np.isin(self._target.domains, names)
            yield self._trial("other domains", ", ".join(names), training, tested)

    def _languages(self) -> Iterator[Trial]:
        known = sorted(set(self._source.languages[self._trainable].tolist()))
        targets = sorted(set(self._target.languages[self._testable].tolist()))
        _check_known(self._plan.sources, known, "to train on is in the language")
        sources = list(dict.fromkeys(self._plan.sources)) or known
        if len({*sources, *targets}) < 2:
            raise Refusal("Transfer needs labelled texts in at least two languages. Import some in another.")
        # With every split tested, none of a language's own texts would be left to learn from.
        own = self._plan.split != ALL or self._source is not self._target
        for source in sources:
            training = self._trainable & (self._source.languages == source)
            for target in (each for each in targets if own or each != source):
                yield self._trial(
                    source, target, training, self._testable & (self._target.languages == target)
                )

    def _trial(self, source: str, target: str, training: np.ndarray, tested: np.ndarray) -> Trial:
        twins = np.isin(self._source.digests, self._target.digests[tested])
        return Trial(source, target, np.flatnonzero(training & ~twins), np.flatnonzero(tested))


def _check_known(names: Collection[str], known: Sequence[str], where: str) -> None:
    for name in names:
        if name not in known:
            raise Refusal(
                f"No labelled text {where} {name[:100]!r}. Available: {', '.join(known[:50]) or 'none'}."
            )
