"""A model behind an OpenAI-compatible endpoint. This is the only code that sends texts off the machine."""

import logging
import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial, reduce
from multiprocessing import TimeoutError as NotYet
from multiprocessing.pool import ThreadPool
from operator import getitem
from typing import Any

import numpy as np
import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from scoring.errors import Discreet
from scoring.pacing import check_in
from scoring.prompting.wording import REMINDER, SLOT, Messages, level_in, message
from scoring.runtime import Runtime

logger = logging.getLogger(__name__)

AT_ONCE = 4
TIMEOUT_SECONDS = 60.0
RETRY = Retry(
    total=6,
    connect=2,
    read=2,
    other=0,
    allowed_methods=["POST"],
    status_forcelist=[408, 429, 500, 502, 503, 504],
    backoff_factor=1,
    retry_after_max=120,
    raise_on_status=False,
)
_REPLY_TOKENS = 24
_ABOUT_ONE_TEXT = ("content_filter", "context_length_exceeded")


class Endpoint:
    """The address and key come from the installation. Clients see refusals, which so hold neither."""

    backend = "endpoint"

    def __init__(self, model: str, runtime: Runtime) -> None:
        if not runtime.prompt_url:
            raise Discreet(
                "This model runs on an endpoint, and none is set here. Set READSCALE_PROMPT_URL, and "
                "READSCALE_PROMPT_KEY if it needs a key, where training and scoring run."
            )
        self._model = model
        self._url = f"{runtime.prompt_url}/chat/completions"
        self._key = runtime.prompt_key
        self._session = requests.Session()
        self._session.mount(self._url, HTTPAdapter(max_retries=RETRY))
        # A proxy could read plain HTTP.
        self._session.trust_env = self._url.startswith("https:")
        self._session.auth = self._sign

    def prompt_for(self, messages: Messages) -> Messages:
        return messages

    def levels(self, prompt: Messages, texts: Sequence[str]) -> np.ndarray:
        """NaN where the model named no level, even when reminded."""
        levels: list[float] = []
        # Unlike an executor's, these threads do not hold up a cancelled job or an exit while they wait.
        with ThreadPool(AT_ONCE) as pool:
            answers = pool.imap(partial(self._level, prompt), texts)
            while len(levels) < len(texts):
                check_in()
                with suppress(NotYet):
                    levels.append(answers.next(timeout=0.5))
        return np.array(levels)

    def _level(self, prompt: Messages, text: str) -> float:
        messages = [{**each, "content": each["content"].replace(SLOT, text)} for each in prompt]
        reply = self._reply(messages)
        if reply and math.isnan(level_in(reply)):
            reply = self._reply([*messages, message("assistant", reply), message("user", REMINDER)])
        return level_in(reply)

    def _reply(self, messages: Messages) -> str:
        body: Any = {
            "model": self._model,
            "messages": messages,
            "temperature": 0,
            "max_tokens": _REPLY_TOKENS,
        }
        try:
            response = self._session.post(
                self._url, json=body, timeout=TIMEOUT_SECONDS, allow_redirects=False
            )
        except requests.RequestException as error:
            logger.warning("The endpoint failed: %s", error)
            raise Discreet(
                f"The endpoint cannot be reached, or took over {TIMEOUT_SECONDS:g} s, on every try. "
                "Check that it runs at READSCALE_PROMPT_URL, and try again."
            ) from None
        if response.status_code != 200:
            if _field(response, "error", "code") in _ABOUT_ONE_TEXT:
                return ""
            raise Discreet(f"The endpoint answered {response.status_code}. {self._remedy(response)}")
        reply = _field(response, "choices", 0, "message")
        if not isinstance(reply, dict):
            raise Discreet("The endpoint's answer is no chat completion. Check READSCALE_PROMPT_URL.")
        return content if isinstance(content := reply.get("content"), str) else ""

    def _remedy(self, response: requests.Response) -> str:
        status = response.status_code
        if status in (401, 403):
            return "It does not accept the key. Check READSCALE_PROMPT_KEY."
        if status == 429:
            return "Its rate limit or quota held through every wait. Try again later."
        if status >= 500:
            return "It failed on every try. Check its log, or try again later."
        if status < 400:
            return "Texts follow no redirect. Set READSCALE_PROMPT_URL to the final address."
        said = str(_field(response, "error", "message") or _field(response, "detail") or "")
        said = (said.replace(self._key, "…") if self._key else said)[:300]
        return f"Check READSCALE_PROMPT_URL and the model's name, {self._model!r}. {said}".strip()

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        """As `auth`, this also keeps the logins in ~/.netrc from being sent."""
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request


def _field(response: requests.Response, *path: str | int) -> Any:
    try:
        return reduce(getitem, path, response.json())
    except ValueError, LookupError, TypeError:
        return None
