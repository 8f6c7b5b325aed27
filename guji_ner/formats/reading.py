"""Reading a file in the format that is named, or that its suffix and content show."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ..documents.document import Document, origin
from ..documents.hand_edits import with_hand_edits
from ..documents.passages import passages
from ..documents.source import MAX_BYTES, Source, load, require_size, suffix
from ..errors import GujiNerError
from . import jsonl
from .catalogue import BY_SUFFIX, FORMATS, LABELLED, READABLE, SUFFIXES, Format
from .json_records import first_record, line_records
from .lines import lines_in
from .recognition import is_corrections_file, refuse_other_xml

logger = logging.getLogger(__name__)

_BLANK_LINES_DIVIDE = ("conll", "guner", "brat")


def read_file(
    path: Path,
    form: str | None = None,
    encoding: str | None = None,
    *,
    labelled: bool = False,
    keep_layout: bool = False,
) -> list[Document]:
    """`labelled` refuses a file without labels. `keep_layout` keeps a column file's blank lines."""
    return with_hand_edits(_read_whole(path, form, encoding, labelled, keep_layout))


def stream_file(
    path: Path, form: str | None, encoding: str | None, keep_layout: bool = False
) -> Iterable[Document]:
    """As `read_file`, but JSON Lines and Parquet are read as they are needed, so they may be of
    any length. The caller applies `with_hand_edits`."""
    if _is_json_lines(path, form, encoding):
        return jsonl.RecordReader(str(path))(line_records(lines_in(path, encoding), str(path)))
    return _read_whole(path, form, encoding, False, keep_layout)


def files_in(path: Path, encoding: str | None) -> list[str]:
    """The files that the texts in this one came from. Any fault is left for its reader to name."""
    try:
        if _is_json_lines(path, None, encoding):
            records = (record for _, record in line_records(lines_in(path, encoding), str(path)))
            named = (str(each.get("file") or path) for each in records if isinstance(each, dict))
        elif suffix(path) in (".json", ".parquet", ".html", ".htm"):
            named = (origin(each) for each in stream_file(path, None, encoding))
        else:
            return []
        return list(dict.fromkeys(named))
    except GujiNerError:
        return []


def _is_json_lines(path: Path, form: str | None, encoding: str | None) -> bool:
    """Whether the first line is a whole record of ours. A pipe cannot be looked into first."""
    if (form or SUFFIXES.get(suffix(path))) != "jsonl" or not path.is_file():
        return False
    try:
        first = next((line for _, line in lines_in(path, encoding) if line.strip()), "")
    except GujiNerError:
        return False
    opening = Source(path, first, len(first))
    if not first.lstrip().startswith("{") or "text" not in first_record(opening):
        return False
    return bool(form) or _format_of(opening).name == "jsonl"


def _read_whole(
    path: Path, form: str | None, encoding: str | None, labelled: bool, keep_layout: bool
) -> Iterable[Document]:
    if form and form not in READABLE:
        raise GujiNerError(f"cannot read the format {form!r}; choose from {', '.join(READABLE)}")
    expected = FORMATS[form] if form else BY_SUFFIX.get(suffix(path))
    if expected and expected.read_path:
        return expected.read_path(path, labelled)
    if expected and (expected.write_bytes or expected.update):
        raise _not_read(path, expected)
    source = load(path, encoding, labelled, expected.max_bytes if expected else MAX_BYTES)
    if is_corrections_file(source):
        raise GujiNerError(
            f"{path}: holds corrections and no text; `guji-ner correct TAGGED {path.name}` "
            "makes them in the text"
        )
    row = FORMATS[form] if form else _format_of(source)
    if not row.read:
        raise _not_read(path, row)
    require_size(path, source.size, row.max_bytes)
    if labelled and row.name not in LABELLED:
        raise GujiNerError(f"{path}: {row.name} files hold no labels")
    if row.name == "tei" and not form:
        refuse_other_xml(source)
    keeps_blank = keep_layout or row.name not in _BLANK_LINES_DIVIDE
    return [each for each in row.read(source) if keeps_blank or not each.is_blank]


def read_labelled(
    path: Path, form: str | None = None, encoding: str | None = None
) -> list[Document]:
    """Clean passages, as they are trained on and scored."""
    return require_text(passages(read_file(path, form, encoding, labelled=True)), str(path))


def require_text(documents: Iterable[Document], source: str) -> list[Document]:
    """The documents that are not blank, of which there must be one."""
    kept = [document for document in documents if not document.is_blank]
    if not kept:
        raise GujiNerError(f"{source}: the corpus is empty")
    return kept


def _format_of(source: Source) -> Format:
    """The format that the suffix stands for, unless one that shares it knows the content."""
    ending = suffix(source.path)
    expected = BY_SUFFIX.get(ending, FORMATS["text"])
    says_nothing = expected.name == "text"  # people save any format as .txt
    for row in FORMATS.values():
        is_its_view = row is expected and not row.read
        possible = says_nothing or is_its_view or ending in row.shared_suffixes
        if possible and row.recognise and row.recognise(source):
            return row
    columns = FORMATS["conll"]
    if source.labelled and (says_nothing or ending in columns.shared_suffixes):
        return columns  # whose reader then names the first line that has no tag
    return expected


def _not_read(path: Path, row: Format) -> GujiNerError:
    advice = "give the file that it was made from"
    if row.write:
        advice += ", or --from text to take it as prose"
    return GujiNerError(f"{path}: {row.name} is written, not read; {advice}")
