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
        raise GujiNerError(f"{what}: {first_line(error)}. {advice}".strip()) from error


def first_line(error: Exception) -> str:
    """The cause as a library gives it, without its pages of advice or a full stop."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__
