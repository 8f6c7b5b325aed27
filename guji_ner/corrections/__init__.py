"""Taking a person's corrections back into tagged documents.

texts.py gathers the documents by the file that they came from. page_file.py, edited_table.py and
exports.py each read one kind of file into decisions on those texts, and merging.py makes them.
"""

from .merging import correct

__all__ = ["correct"]
