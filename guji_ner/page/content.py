"""All that the page's script is told. `script/data.js` describes it from the other side."""

from collections.abc import Hashable, Sequence
from typing import TypeVar

from ..characters import SKIPPED
from ..documents.fact_decisions import FACT_KEYS, FACT_KINDS, RELATIONS
from ..documents.marks import Span
from ..documents.variants import folding_table
from ..windows import SENTENCE_ENDS
from .colours import PALETTE
from .contents_list import book_title, heading_levels, lives
from .layout import Guides, blocks
from .legend import described_types
from .places import chapters, glyphs, page_marks, places
from .positions import PlacedMarks
from .section import Section

Value = TypeVar("Value", bound=Hashable)


class _Numbering(dict[Value, int]):
    """A number for each value, so that one which recurs is written once."""

    def __missing__(self, value: Value) -> int:
        self[value] = len(self)
        return self[value]


def content(
    sections: Sequence[Section],
    entities: Sequence[Span],
    block_size: int,
    *,
    marks: PlacedMarks | None = None,
    gold: Sequence[Span] = (),
) -> dict[str, object]:
    """All offsets are positions. `gold` is for a page that compares `entities` with it."""
    marks = marks or PlacedMarks()
    sentence_ends = [pause.end for pause in marks.pauses if pause.mark in SENTENCE_ENDS]
    spans = [*entities, *gold]
    inside_names = {at for span in spans for at in range(span.start + 1, span.end)}
    titles: _Numbering[tuple[str, ...]] = _Numbering()
    keys: _Numbering[tuple[tuple[str, object], ...]] = _Numbering()

    def row(span: Span) -> list[object]:
        others, score = dict(span.extra), span.score
        others.pop("score", None)
        return [
            span.start,
            span.end,
            span.label,
            score and round(score, 6),
            keys[tuple(others.items())],
        ]

    def file(section: Section) -> dict[str, object]:
        own_lives = sorted(
            (fact.start, fact.person) for fact in lives(section, marks.facts, entities)
        )
        guides = Guides(inside_names, heading_levels(section), sentence_ends, [*dict(own_lives)])
        own_blocks = list(blocks(section, block_size, guides))
        own_places = list(places(section))
        return {
            "name": section.file,
            "heading": section.heading,
            "fingerprint": section.running.fingerprint,
            "start": section.start,
            "end": section.end,
            "passages": [p.text.rstrip() for p in section.running.passages if not p.is_blank],
            "title": book_title(section),
            "chapters": list(chapters(section)),
            "lives": own_lives,
            "glyphs": list(glyphs(section)),
            "blocks": own_blocks,
            "places": [[p.start, p.reference, titles[p.titles]] for p in own_places],
            "pages": page_marks(own_blocks, own_places),
        }

    characters = set().union(*(section.running.text for section in sections))
    return {
        "files": [file(section) for section in sections],
        "entities": [row(span) for span in entities],
        "gold": [row(span) for span in gold],
        "overruled": [row(span) for span in marks.overruled],
        # These two are filled by those above.
        "titles": list(titles),
        "keys": [dict(items) for items in keys],
        "decisions": [[*each[:5], sorted(each.replaces)] for each in marks.decisions],
        "pauses": {
            "ends": [pause.end for pause in marks.pauses],
            "marks": [pause.mark for pause in marks.pauses],
        },
        "facts": marks.facts,
        "vocabulary": {"kinds": FACT_KINDS, "keys": FACT_KEYS, "relations": RELATIONS},
        "types": described_types({span.label for span in spans}),
        "colours": len(PALETTE),
        "skipped": SKIPPED.pattern,
        "forms": folding_table(characters),
        "comparison": None,
    }
