"""Coloured text for a notebook cell: no script, and no style that leaks out."""

from collections.abc import Sequence
from html import escape

from ..documents.document import Document, entity_types
from ..documents.edition import NOTE
from ..documents.inline import Wrap, marked_up
from ..documents.marks import Span
from ..documents.passages import passages
from .colours import colours

MAX_CHARACTERS = 20_000


def snippet(documents: Sequence[Document]) -> str:
    """HTML for the first `MAX_CHARACTERS`, which is as much as a notebook shows with ease."""
    listed = list(passages(documents))
    palette = colours(entity_types(listed))
    left = MAX_CHARACTERS
    parts = []
    for passage in listed:
        shown = passage.part(0, min(left, len(passage.text)))
        text = marked_up(shown.text, [_wrap(s, palette[s.label]) for s in shown.spans], escape)
        style = "font-size:85%;margin-left:2em" if passage.extra.get("layer") == NOTE else ""
        parts.append(f'<p style="{style}">{text}</p>')
        left -= len(passage.text)
        if left < 0:
            parts.append("<p><i>There is more: write the documents as html to see it all.</i></p>")
            break
    # The classes keep a notebook from reading $...$ as mathematics.
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<div lang="lzh" class="{classes}" style="line-height:2">{"".join(parts)}</div>'


def _wrap(span: Span, colour: str) -> Wrap:
    title = "" if span.score is None else f' title="{span.score:.2f}"'
    return Wrap(
        span.start,
        span.end,
        f'<mark style="background:{colour};color:#000;border-radius:3px;padding:1px 2px"{title}>',
        f'<sub style="font-size:60%">{escape(span.label)}</sub></mark>',
    )
