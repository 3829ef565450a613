"""Where and how models run on this machine."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_cache_path

from scoring.errors import Refusal

Progress = Callable[[float], None]
"""Is told the share of the work that is done, from 0 to 1. It may raise to stop the work."""

DEVICES = ("auto", "cpu", "cuda")


def ignore_progress(share: float) -> None:
    """The `Progress` of a caller that shows none."""


@dataclass(frozen=True)
class Runtime:
    cache: Path
    """Holds prepared encoders. Everything in it can be made again."""
    device: str = "auto"
    encoder_folder: Path | None = None
    """A local copy of an encoder, used in place of a download."""
    threads: int | None = None
    """None uses every core."""
    prompt_url: str = ""
    """An OpenAI-compatible endpoint. No model's folder names one, so a copied model cannot choose it."""
    prompt_key: str = field(default="", repr=False)

    @classmethod
    def from_variables(cls, variables: Mapping[str, str]) -> Runtime:
        device = variables.get("READSCALE_DEVICE") or "auto"
        if device not in DEVICES:
            raise Refusal(f"READSCALE_DEVICE is {device!r}. Use one of {', '.join(DEVICES)}.")
        threads = variables.get("READSCALE_THREADS")
        if threads and not (threads.isdecimal() and int(threads) > 0):
            raise Refusal(f"READSCALE_THREADS is {threads!r}. Use a whole number from 1 up.")
        url = variables.get("READSCALE_PROMPT_URL", "").strip().rstrip("/")
        if url and not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[^\s?#]*)?", url):
            raise Refusal(
                "READSCALE_PROMPT_URL is not a plain http or https address. Write it like "
                "http://127.0.0.1:8080/v1, and put any key in READSCALE_PROMPT_KEY."
            )
        key = variables.get("READSCALE_PROMPT_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise Refusal("READSCALE_PROMPT_KEY holds a character that no key has. Copy it again.")
        folder = variables.get("READSCALE_ENCODER")
        return cls(
            cache=Path(variables.get("READSCALE_CACHE") or user_cache_path("readscale")).expanduser(),
            device=device,
            encoder_folder=Path(folder).expanduser() if folder else None,
            threads=int(threads) if threads else None,
            prompt_url=url,
            prompt_key=key,
        )

    @property
    def cores(self) -> int:
        return self.threads or os.process_cpu_count() or 1


def part(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of a step that takes the work from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))
