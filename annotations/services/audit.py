"""Writing the audit log. A door says who is acting, and a service says what was done."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from annotations.models import Action, AuditEntry, Door, User

_acting: ContextVar[tuple[Door, Callable[[], object]]] = ContextVar(
    "acting", default=(Door.COMMAND, lambda: None)
)


@contextmanager
def acting(door: Door, who: Callable[[], object]) -> Iterator[None]:
    """`who` is asked only when something is recorded: the API learns its caller late, and most do nothing."""
    token = _acting.set((door, who))
    try:
        yield
    finally:
        _acting.reset(token)


def record(action: Action, subject: object, detail: str = "") -> None:
    """Call it inside the transaction that makes the change, so that both are kept or neither is."""
    door, who = _acting.get()
    by = who()
    AuditEntry.objects.create(
        action=action,
        subject=_storable(subject)[:200],
        detail=_storable(detail),
        by_id=by.pk if isinstance(by, User) else None,
        door=door,
    )


def _storable(words: object) -> str:
    # A file's name can hold bytes that are not UTF-8.
    return str(words).encode(errors="replace").decode()
