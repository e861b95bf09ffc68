"""The language of what students read. It is set for a block of code, and only for the thread or task that runs it."""

import contextlib
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

Catalogue = Mapping[str, str]
_catalogue: ContextVar[Catalogue] = ContextVar("catalogue")


@contextlib.contextmanager
def speaking(catalogue: Catalogue) -> Iterator[None]:
    token = _catalogue.set(catalogue)
    try:
        yield
    finally:
        _catalogue.reset(token)


def _(english: str) -> str:
    return _catalogue.get({}).get(english, english)
