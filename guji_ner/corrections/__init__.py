"""Taking a person's corrections back into tagged documents.

texts.py gathers the documents by the file that they came from. page_file.py, table.py and
exports.py each read one kind of file into `Corrections` on those texts, and applying.py makes them.
"""

from .merging import correct

__all__ = ["correct"]
