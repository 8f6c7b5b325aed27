"""What guner and brat share: all of a file is one text, which may be an edition's source."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ..documents.document import Document
from ..documents.marks import Span
from ..documents.passages import edition_document, passages, with_spans
from . import cbeta, docusky, kanripo, korean_annals, markus

_WITH_MARKUP = ("tei", "wikitext", docusky.KIND, korean_annals.KIND, markus.KIND)


def flatten(documents: Iterable[Document]) -> Iterator[Document]:
    """Each text ends with a newline. A source stays as it is, unless it has markup."""
    for document in documents:
        has_own_markup = document.edition and document.edition.kind in _WITH_MARKUP
        for part in passages([document]) if has_own_markup else [document]:
            whole_file = part.edition and part.text.endswith("\n")
            yield part if whole_file else replace(part, text=part.text + "\n")


def unflatten(text: str, spans: Sequence[Span], source: str) -> list[Document]:
    """A Kanripo or CBETA source is one document. Otherwise each line is, unless a span runs on."""
    for library in kanripo, cbeta:
        if library.has_signs(text):
            return [with_spans(edition_document(text, library.parse(text, source), source), spans)]
    line_ends = [at + 1 for at, character in enumerate(text) if character == "\n"]
    whole = Document(text, tuple(spans), source=source, line_ends=line_ends).checked()
    spanned = {at + 1 for span in spans for at in range(span.start, span.end - 1)}
    ends = [end for end in dict.fromkeys([*line_ends, len(text)]) if end and end not in spanned]
    return [
        whole.part(start, start + len(text[start:end].removesuffix("\n").removesuffix("\r")))
        for start, end in zip([0, *ends], ends, strict=False)
    ]
