"""Learning curves, held-out domains and cross-language transfer, from models that are then thrown away."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypedDict

from scoring.catalog import kind_class
from scoring.errors import Refusal
from scoring.evaluation.baseline import fit_line, sentence_lengths
from scoring.evaluation.breakdown import Figures
from scoring.evaluation.plans import Plan
from scoring.evaluation.report import evaluate
from scoring.evaluation.trials import Design, Pool, Trial
from scoring.runtime import Progress, Runtime, ignore_progress, part
from scoring.scorers.base import Scorer
from scoring.training.examples import Example
from scoring.training.options import Options
from scoring.training.train import train_model


class Row(TypedDict):
    """A model that learnt from `source`, and a baseline that did too, both tested on `target`."""

    source: str
    target: str
    training_texts: int
    figures: Figures
    baseline: Figures


class Study(TypedDict):
    study: str
    kind: str
    rows: list[Row]
    warnings: list[str]


def run_study(
    plan: Plan,
    examples: Sequence[Example],
    options: Options,
    runtime: Runtime,
    progress: Progress = ignore_progress,
    *,
    train_on: Sequence[Example] | None = None,
) -> Study:
    """The models have no base, which might know the tested texts, their domain or their language.

    A model that cannot be trained or tested costs its rows and adds a warning, unless no row is left.
    """
    target = Pool(examples)
    source = target if train_on is None else Pool(train_on)
    trials = Design(plan, source, target, options.seed).trials()
    sharing = defaultdict(list)
    for number, trial in enumerate(trials):
        sharing[trial.training.tobytes()].append(number)
    lengths = sentence_lengths(source.examples)
    rows: dict[int, Row] = {}
    warnings, refusals = [], []
    steps = _steps([len(trials[numbers[0]].training) for numbers in sharing.values()], progress)
    for numbers, step in zip(sharing.values(), steps, strict=True):
        training = trials[numbers[0]].training
        try:
            with _throwaway(plan.kind, source.take(training), options, runtime, part(step, 0, 0.7)) as scorer:
                line = fit_line(lengths[training], source.labels[training])
                tests = _steps([len(trials[number].tested) for number in numbers], part(step, 0.7, 1))
                for number, test in zip(numbers, tests, strict=True):
                    trial = trials[number]
                    found = evaluate(scorer, target.take(trial.tested), options.scale, test, baseline=line)
                    rows[number] = Row(
                        source=trial.source,
                        target=trial.target,
                        training_texts=len(training),
                        figures=found["overall"],
                        baseline=found["baseline"]["overall"],
                    )
                    warnings += [f"{_title(trial)}: {warning}" for warning in found["warnings"]]
        except Refusal as refusal:
            refusals.append(refusal)
            missed = "; ".join(_title(trials[number]) for number in numbers if number not in rows)
            warnings.append(f"No figures for {missed}. {refusal}")
    if not rows:
        raise refusals[-1]
    return Study(study=plan.study, kind=plan.kind, rows=[rows[at] for at in sorted(rows)], warnings=warnings)


@contextmanager
def _throwaway(
    kind: str, examples: Sequence[Example], options: Options, runtime: Runtime, progress: Progress
) -> Iterator[Scorer]:
    """Opened past the catalog, where it would push out the models that are in use."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        train_model(kind, examples, folder, options, runtime, progress=progress)
        yield Scorer(kind, "study", kind_class(kind).load(folder, runtime), folder)


def _steps(sizes: Sequence[int], progress: Progress) -> Iterator[Progress]:
    done, total = 0, sum(sizes) or 1
    for size in sizes:
        yield part(progress, done / total, (done + size) / total)
        done += size


def _title(trial: Trial) -> str:
    return f"{trial.source} → {trial.target}"
