"""Options that the scoring commands share."""

import click

from readscale.library import named_language

model_option = click.option(
    "--model",
    help="fast, accurate, passage, rsrs, a formula such as flesch, a model trained here, or the folder of "
    "an exported one.  [default: the default model]",
)
lang_option = click.option(
    "--lang",
    metavar="CODE",
    callback=lambda context, option, code: named_language(code),
    help="ar, en, fr, hi or ru.  [default: detected]",
)
transliterated_option = click.option(
    "--transliterated",
    is_flag=True,
    help="Mark every text as holding a transliterated word, for RSRS's penalty.",
)
encoding_option = click.option("--encoding", help="The files' encoding, such as cp1251.  [default: detected]")
