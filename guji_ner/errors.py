"""The error that the user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class GujiNerError(ValueError):
    """Bad input or settings. The message is complete: the commands print it with no traceback."""


@contextmanager
def as_user_error(what: str, advice: str = "") -> Iterator[None]:
    """Turn the many failures of a library's loader or client into one line that says what to do."""
    try:
        yield
    except GujiNerError:
        raise
    except Exception as error:
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
        raise GujiNerError(f"{what}: {cause}. {advice}".strip()) from error
