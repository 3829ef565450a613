"""The settings of `blend`."""

from dataclasses import dataclass

from scoring.training.options import setting

FOR_SENTENCES = (
    "embedding-svm encoder=FacebookAI/xlm-roberta-base layers=12 pooled=4 support=4700 + "
    "embedding-svm encoder=sentence-transformers/paraphrase-multilingual-mpnet-base-v2 layers=7 pooled=3 "
    "whole=true support=4700"
)
"""The recipe of `accurate`, which is quicker for having only eight of these XLM-R layers."""

FOR_ENGLISH_PASSAGES = (
    "finetune + embedding-svm encoder=sentence-transformers/all-mpnet-base-v2 layers=11 pooled=8 whole=true"
)
"""The recipe of `passage`."""


@dataclass(frozen=True)
class Settings:
    members: str | None = setting(
        None,
        str,
        "Kinds with their settings, such as 'finetune epochs=2 + embedding-svm layers=8'. "
        "Default: those of passage for English passages, else XLM-R and multilingual MPNet.",
    )
