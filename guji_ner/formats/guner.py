r"""The inline format of the GuNER 2023 shared task: {蘇軾|PER}謫{黃州|LOC}.

GuNER has no way to write a literal brace. Here \{, \}, \|, \｜ and \\ stand for those characters.
"""

import re
from collections.abc import Iterable, Iterator

from ..documents.document import Document
from ..documents.inline import Wrap, marked_up
from ..documents.marks import Span
from ..documents.source import Source
from ..errors import GujiNerError
from .flat import flatten, unflatten

# Not within two braces or after a hyphen, as wikitext has them.
_ENTITY = re.compile(r"(?<![{-])[{｛][^{}|｛｝｜\n]+[|｜][^{}|｛｝｜\s]+[}｝]")
# An input method for Chinese types the braces and the bar in full width.
_AS_TYPED = re.compile(r"(?<!\\)[{｛]([^{}|｛｝｜\\\n]+)[|｜]([^{}|｛｝｜\\\s]+)[}｝]")
_TOKEN = re.compile(
    r"\\(?P<escaped>[{}|\\｜])|(?P<open>\{)|\|(?P<label>(?:[^{}|\\\s]|\\[{}|\\｜])*+)\}|(?P<stray>\})"
    r"|[^{}|\\]+|."
)


def recognise(source: Source) -> bool:
    return bool(_ENTITY.search(source.text))


def read(source: Source) -> list[Document]:
    parts: list[str] = []
    length = 0
    spans = []
    unclosed: list[tuple[int, int]] = []  # where each entity began, in the text and in the file

    def refuse(offset: int, problem: str) -> GujiNerError:
        line = source.line_at(offset)
        return GujiNerError(f"{source.name}:{line}: {problem}; an entity is written {{name|TYPE}}")

    for token in _TOKEN.finditer(_AS_TYPED.sub(r"{\1|\2}", source.text)):
        if token["open"]:
            if len(unclosed) == 2:  # a name can hold a note, and the note a name
                raise refuse(unclosed[0][1], "a { is never closed")
            unclosed.append((length, token.start()))
        elif token["label"] and unclosed:
            label = re.sub(r"\\(.)", r"\1", token["label"])
            spans.append(Span(unclosed.pop()[0], length, label))
        elif token.lastgroup in ("label", "stray"):
            raise refuse(token.start(), "a } has no { or no type before it")
        else:
            parts.append(token["escaped"] or token.group())
            length += len(parts[-1])
    if unclosed:
        raise refuse(unclosed[0][1], "a { is never closed")
    return unflatten("".join(parts), spans, source.name)


def write(documents: Iterable[Document]) -> Iterator[str]:
    for document in flatten(documents):
        wraps = (Wrap(s.start, s.end, "{", f"|{_escape(s.label)}}}") for s in document.spans)
        yield marked_up(document.text, wraps, _escape)


def _escape(text: str) -> str:
    return re.sub(r"[{}|\\｜]", r"\\\g<0>", text)
