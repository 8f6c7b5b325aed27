"""From a file to documents and back. Each format has a module, and a row in `catalogue`."""

from .catalogue import FORMATS, LABELLED, READABLE, SUFFIXES, WRITABLE, Content, describe
from .reading import read_file, read_labelled, require_text
from .writing import format_for, format_or_default, targets, write

__all__ = [
    "FORMATS",
    "LABELLED",
    "READABLE",
    "SUFFIXES",
    "WRITABLE",
    "Content",
    "describe",
    "format_for",
    "format_or_default",
    "read_file",
    "read_labelled",
    "require_text",
    "targets",
    "write",
]
