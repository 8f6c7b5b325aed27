"""From a file to documents and back. Each format has a module, and a row in `catalogue`."""

from .catalogue import FORMATS, LABELLED, READABLE, SUFFIXES, WRITABLE, Content, describe
from .reading import files_in, read_file, read_labelled, require_text, stream_file
from .writing import format_for, format_or_default, targets, write

__all__ = [
    "FORMATS",
    "LABELLED",
    "READABLE",
    "SUFFIXES",
    "WRITABLE",
    "Content",
    "describe",
    "files_in",
    "format_for",
    "format_or_default",
    "read_file",
    "read_labelled",
    "require_text",
    "stream_file",
    "targets",
    "write",
]
