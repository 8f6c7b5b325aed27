"""One kind of error for a model that cannot be written, whichever library was writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

from ..errors import first_line
from .quiet import quietly


@contextmanager
def saving_into(folder: Path) -> Iterator[None]:
    """Around writing weights, a tokenizer or a checkpoint. A failure becomes an `OSError`."""
    try:
        with quietly():
            yield
    except Exception as error:
        # torch.save raises a RuntimeError, and tokenizers a bare Exception.
        if type(error) not in (Exception, RuntimeError, SafetensorError):
            raise
        raise OSError(
            f"cannot save into {folder}: {first_line(error)}. If the disk is full, free some space "
            "and run the same command again"
        ) from error
