class Refusal(Exception):
    """The one expected error. Its message says what is wrong and what to do about it."""


CAUSE = " The cause: "
"""What follows this in a message may name the server's folders or addresses, and is not for clients."""


class Discreet(Refusal):
    """Worded for clients: it names no folder or address of the server, unless after `CAUSE`."""


class OverLimit(Refusal):
    """The caller has asked for too much just now. The API answers 429, with the wait as Retry-After."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after
