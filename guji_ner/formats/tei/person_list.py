"""The facts of a text as TEI's listPerson, with the relations of kinship.

It stands in the header, which is no running text. It is written on one line, so that the lines of
an edition keep their numbers, and is replaced as a whole whenever the file is written again.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from xml.sax.saxutils import escape

from ...documents.document import Document
from ...resolution.lives.citing import CitedFact, cited_facts
from .names import NOT_XML, written
from .outline import Edit
from .selection import OURS

logger = logging.getLogger(__name__)

_NAME = r"(?:[\w.-]+:)?"
_SKIPPED = r"<!--.*?-->|<!\[CDATA\[.*?]]>"
_EARLIER = re.compile(
    rf"""{_SKIPPED}|(?P<found><({_NAME}(?:profileDesc|div))\s+n=["']{OURS}["']\s*>.*?</\2\s*>)""",
    re.S,
)
_AFTER_FILE_DESCRIPTION = re.compile(rf"{_SKIPPED}|</{_NAME}fileDesc\s*>(?P<found>)", re.S)
# A biography may be given as a bare div. Nothing may follow a closer or a trailer in it.
_END_OF_DIVISION = re.compile(rf"(?P<closed></{_NAME}(?:closer|trailer|byline)>\s*)?</{_NAME}div>")

_ELEMENTS = {
    **dict.fromkeys(("courtesy", "alias", "title"), "persName"),
    **{"origin": "residence", "born": "birth", "died": "death", "age": "age"},
    **{"degree": "education", "office": "occupation", "honour": "state", "buried": "event"},
}


def in_header(documents: Sequence[Document]) -> str:
    """The element that follows fileDesc, or nothing if there are no facts."""
    people = _person_list(documents)
    return people and f'<profileDesc n="{OURS}"><particDesc>{people}</particDesc></profileDesc>'


def person_list_edits(document: Document, prefix: str) -> Iterator[Edit]:
    """For a TEI file, whose elements have this namespace prefix."""
    text = document.text
    if earlier := _first(_EARLIER, text) if OURS in text else None:
        yield Edit(*earlier.span(), False, "")
    if not document.facts:
        return
    if header := _first(_AFTER_FILE_DESCRIPTION, text):
        at, markup = header.end(), in_header([document])
    elif (at := _end_of_root_division(text)) >= 0:
        markup = f'<div n="{OURS}">{_person_list([document])}</div>'
    else:
        logger.warning("%s has no header, so it gets no listPerson", document.source)
        return
    yield Edit(at, at, False, re.sub("<(/?)", rf"<\1{prefix}", markup) if prefix else markup)


def _first(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next((match for match in pattern.finditer(text) if match["found"] is not None), None)


def _end_of_root_division(text: str) -> int:
    last_tag = text.rfind("</")
    found = _END_OF_DIVISION.search(text, max(text.rfind("</", 0, last_tag), 0))
    if found and found.end() <= last_tag:
        found = _END_OF_DIVISION.match(text, last_tag)
    return last_tag if found and not found["closed"] else -1


def _person_list(documents: Sequence[Document]) -> str:
    if not any(document.facts for document in documents):
        return ""
    lives: dict[tuple[str, str], list[CitedFact]] = defaultdict(list)
    kin = []
    for cited in cited_facts(documents):
        life = lives[cited.scope, cited.fact.person]
        if cited.fact.kind == "kin":
            kin.append(cited)
            lives.setdefault((cited.scope, str(cited.fact.value)), [])
        elif cited.fact.kind in _ELEMENTS:
            life.append(cited)
    ids = {person: f"{OURS}-person-{number}" for number, person in enumerate(lives, 1)}
    people = "".join(_person(ids[each], each[1], life) for each, life in lives.items())
    relations = "".join(_relation(cited, ids) for cited in kin)
    return _element(
        "listPerson", {}, people + (relations and _element("listRelation", {}, relations))
    )


def _person(name: str, identity: str, life: Iterable[CitedFact]) -> str:
    own_name = _element("persName", {"key": identity}, _text(identity.partition(" (")[0]))
    return _element("person", {"xml:id": name}, own_name + "".join(map(_fact, life)))


def _fact(cited: CitedFact) -> str:
    kind, keys, value = cited.fact.kind, cited.fact.keys, _text(cited.fact.value)
    name, attributes = _ELEMENTS[kind], {"n": cited.place.reference}
    dates = _dates(keys)
    if name in ("state", "event"):
        return _element(name, {"type": kind, **attributes, **dates}, _element("label", {}, value))
    if name == "persName":
        attributes["type"] = kind
    elif kind == "age":
        attributes["value"] = value
    elif kind == "origin":
        value = _element("placeName", {"type": kind}, value)
    elif kind == "office":
        # Dates on the occupation itself would be read as the span for which it was held.
        appointed = _element("date", {"type": "appointed", **dates}, "") if dates else ""
        manner = {"type": "-".join(str(keys["manner"]).split())} if keys.get("manner") else {}
        value, dates = _element("roleName", manner, value) + appointed, {}
    return _element(name, attributes | dates, value)


def _dates(keys: Mapping[str, object]) -> dict[str, str]:
    first, last = (
        keys.get("from") or keys.get("not_before"),
        keys.get("to") or keys.get("not_after"),
    )
    if first and first == last:
        return {"when-iso": str(first)}
    return {
        name: str(day) for name, day in (("notBefore-iso", first), ("notAfter-iso", last)) if day
    }


def _relation(cited: CitedFact, ids: Mapping[tuple[str, str], str]) -> str:
    """The active one is the father, wife and so on of the passive one."""
    fact = cited.fact
    attributes = {
        "type": "kinship",
        "name": str(fact.keys.get("relation") or "other"),
        "active": f"#{ids[cited.scope, str(fact.value)]}",
        "passive": f"#{ids[cited.scope, fact.person]}",
        "n": cited.place.reference,
    }
    term = fact.keys.get("term")
    return _element("relation", attributes, _element("desc", {}, _text(term)) if term else "")


def _element(name: str, attributes: Mapping[str, str], content: str) -> str:
    opening = name + written(attributes)
    return f"<{opening}>{content}</{name}>" if content else f"<{opening}/>"


def _text(value: object) -> str:
    return escape(" ".join(NOT_XML.sub("", str(value)).split()))
