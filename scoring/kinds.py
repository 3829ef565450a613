"""The kinds of model. Listing them and their settings loads nothing heavy."""

from typing import Any, NamedTuple

from scoring.blending import settings as blending
from scoring.errors import Refusal
from scoring.finetuning import settings as finetuning
from scoring.prompting import settings as prompting
from scoring.rsrs import settings as rsrs
from scoring.scorers import settings as embedding_svm


class Kind(NamedTuple):
    model: str
    """The dotted path of its class, which has `fit`, `predict`, `save` and `load`."""
    settings: Any
    description: str


KINDS = {
    "embedding-svm": Kind(
        "scoring.scorers.embedding_svm:EmbeddingSvm",
        embedding_svm.Settings,
        "SVRs on a frozen encoder and word features",
    ),
    "finetune": Kind(
        "scoring.finetuning.models:Finetune", finetuning.Settings, "An encoder fine-tuned once for each fold"
    ),
    "roberta-svm": Kind(
        "scoring.finetuning.models:RobertaSvm", finetuning.Settings, "An SVR on each fine-tuned encoder"
    ),
    "blend": Kind(
        "scoring.blending.model:Blend", blending.Settings, "The mean of several models of those kinds"
    ),
    "rsrs": Kind("scoring.rsrs.model:Rsrs", rsrs.Settings, "A language model's word losses"),
    "prompt": Kind(
        "scoring.prompting.model:Prompt", prompting.Settings, "A language model that is shown rated examples"
    ),
}


def find_kind(name: str) -> Kind:
    if name not in KINDS:
        raise Refusal(f"There is no kind of model named {name[:40]!r}. Use {', '.join(KINDS)}.")
    return KINDS[name]
