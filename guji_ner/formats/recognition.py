"""Knowing the inputs that no reader takes, so that they never pass for prose in silence."""

import logging
import re

from ..documents.source import Source
from .json_records import first_record

logger = logging.getLogger(__name__)

_OPENING = 20_000  # characters that are looked at

# Ways of labelling that have no reader here. Each must occur twice, since prose may have one.
_LABELS = re.compile(
    r"""[\u3400-\u9fff][/_|](?:[BIMES]-)?[A-Za-z]{1,8}(?!\S)        # 蘇軾/nr
      | [\u3400-\u9fff][\])}】〕）］｝>]_?[(\[{]?[A-Z]{2,8}           # [蘇軾]PER
      | [\u3400-\u9fff][|｜:：#,，/][A-Za-z]{1,8}\*?[\])}】〕）］｝]    # [蘇軾|PER]
      | [\[({【][A-Za-z_]{1,16}[ :：][\u3400-\u9fff]                 # [PER 蘇軾]
      | [\u3400-\u9fff]</[A-Za-z]\w*>                               # <PER>蘇軾</PER>
      | ^\S{1,8}[\t ,;]+(?:[A-Za-z][\w.-]{0,15}|\d)[\t ]*$(?<![^\0-\x7f])  # 蘇 B.PER
      | ^(?:O|[BIMES][-_]\w+)[\t ,;]                                # the tag first
      | [\t ][BIMES][-_][A-Z]\w*\b                                  # a row of tags
      | ^T\d+\t\S+[ ]\d+[ ]\d+                                      # brat's annotations
    """,
    re.MULTILINE | re.VERBOSE,
)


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


def warn_of_unread_labels(source: Source) -> None:
    """For a file that is read as prose because no format knows it."""
    found = list(_LABELS.finditer(source.text[:_OPENING]))
    if len(found) >= 2:
        line = source.line_at(found[0].start())
        logger.warning(
            "%s:%d: %r looks like labels in a form that is not read, so the file is taken as "
            "prose; name its format with --from, or say --from text if it is prose",
            source.name,
            line,
            source.lines[line - 1][:40],
        )
