"""Knowing the inputs that no reader takes, so that they never pass for prose in silence."""

import re

from ..documents.source import Source
from ..errors import GujiNerError
from .json_records import first_record
from .markup import root_of

_TEI_FRAGMENTS = frozenset(
    """text group front body back div div1 div2 div3 div4 div5 div6 div7 p ab lg l head list quote q
    seg s note floatingText""".split()
)
_TEXT_IN_INDEX = re.compile(r"<index\b[^>]*(?<!/)>\s*[^<\s]")  # in TEI it holds only elements


def is_web_page(source: Source) -> bool:
    return bool(re.match(r"\s*<(!doctype html|html)\b", source.text, re.IGNORECASE))


def is_corrections_file(source: Source) -> bool:
    return first_record(source).get("format") == "guji-ner corrections"


def is_table_of_mentions(source: Source) -> bool:
    return _has_columns(source, "file", "reference", "layer", "type")


def is_index_of_names(source: Source) -> bool:
    return _has_columns(source, "name", "type", "count", "files")


def _has_columns(source: Source, *columns: str) -> bool:
    """Whether the first line begins with these, however a spreadsheet has saved it."""
    return tuple(re.findall(r"\w+", source.text[:100].lower())[: len(columns)]) == columns


def refuse_other_xml(source: Source) -> None:
    """Read as TEI, it would lose text or gain some. A fragment of TEI may lack the namespace."""
    root, attributes = root_of(source.text)
    if not root or "tei-c.org" in attributes or root in ("TEI", "TEI.2", "teiCorpus"):
        return
    is_foreign = root not in _TEI_FRAGMENTS or re.search(r"""\sxmlns\s*=\s*["'][^"']""", attributes)
    if is_foreign or _TEXT_IN_INDEX.search(source.text):
        raise GujiNerError(
            f"{source.name}: is XML with the root <{root}>, and not TEI, the Korean annals' XML or "
            "DocuSky's; if it is part of a TEI file, say --from tei"
        )
