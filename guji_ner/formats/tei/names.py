"""Between entities and TEI's elements: a type is an element, and a span's keys are attributes."""

import re
from collections.abc import Mapping
from xml.sax.saxutils import quoteattr

from ...documents.document import DECIDED, Span
from ...documents.edition import GLYPH
from ...tags import OUTSIDE
from .parser import Attributes

ELEMENTS = {
    "persName": ("NR", "PER"),
    "placeName": ("NS", "LOC", "NG"),
    "roleName": ("NO", "OFI"),
    "date": ("T", "TIME"),
    "title": ("NB", "BOOK"),
}
"""The types of each element. The first is what it means with no `type` attribute."""

NAMES = frozenset(ELEMENTS).union(
    "name rs orgName geogName surname forename addName settlement region country time".split()
)
NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

_US = "#guji-ner"
_CORRECTOR = "#guji-ner-user"
_WRITTEN_BY_US = {"type", "resp", "cert", "key", "ref", "when-iso", "from-iso", "to-iso"}
_ELEMENT_OF = {label: name for name, labels in ELEMENTS.items() for label in labels}
_FIRST_DAY = ("from-iso", "from", "when-iso", "when", "notBefore-iso", "notBefore")
_LAST_DAY = ("to-iso", "to", "when-iso", "when", "notAfter-iso", "notAfter")
_KEPT_AS_THEY_ARE = (
    *"nymRef sameAs role calendar datingMethod period dur dur-iso".split(),
    *(f"{name}-custom" for name in ("when", "from", "to", "notBefore", "notAfter")),
)
_POINTER = re.compile(r"(#|[A-Za-z][A-Za-z0-9+.-]*:)[^\s#%<>\[\]\"]+(#[\w.-]+)?")
_NAMESAKE_NUMBER = re.compile(r"(?<=.) \(\d+\)$")  # resolving tells 成 from 成 (2)
_ISO_DATE = re.compile(r"[+-]?[0-9][0-9.,DHMPRSTWYZ/:+-]*")


def label_of(name: str, attributes: Attributes) -> str | None:
    """The type of entity that an element marks, if it is one that we can tell."""
    kind = attributes.get("type", "")
    if name in ELEMENTS:
        return kind if kind in ELEMENTS[name] else ELEMENTS[name][0]
    is_a_type = kind.split() == [kind] and kind != OUTSIDE
    return kind if name in ("name", "rs") and is_a_type else None


def is_prediction(attributes: Attributes) -> bool:
    """Whether we wrote this element, and nobody has since given it attributes of another kind."""
    return attributes.get("resp") == _US and _WRITTEN_BY_US.issuperset(attributes)


def keys_of(attributes: Attributes) -> dict[str, object]:
    """What an element's attributes say, as the keys of a span."""
    keys: dict[str, object] = {}
    if re.fullmatch(r"0(\.[0-9]+)?|1(\.0+)?", attributes.get("cert", "")):
        keys["score"] = float(attributes["cert"])
    if attributes.get("resp") == _CORRECTOR:
        keys[DECIDED] = True
    key, pointer = attributes.get("key"), attributes.get("ref")
    if key:
        name = _NAMESAKE_NUMBER.sub("", key).replace(GLYPH, "")
        is_a_name = all(character.isalpha() and character > "\u2e80" for character in name)
        keys["identity" if is_a_name else "id"] = key
    if pointer:
        keys["uri" if "id" in keys else "id"] = pointer
    for bound, names in ("from", _FIRST_DAY), ("to", _LAST_DAY):
        dates = [attributes[name] for name in names if attributes.get(name)]
        if dates:
            ends = dates[0].split("/")  # ISO writes a period as first/last
            keys[bound] = ends[0 if bound == "from" else -1].removeprefix("+")
    keys.update((name, attributes[name]) for name in _KEPT_AS_THEY_ARE if name in attributes)
    return keys


def tags_of(span: Span, predicted: bool, prefix: str = "", further: str = "") -> tuple[str, str]:
    """The start tag and the end tag of an entity. `further` are attributes as they are written."""
    name = _ELEMENT_OF.get(span.label, "name")
    attributes = {}
    if name == "name" or span.label != ELEMENTS[name][0]:
        attributes["type"] = span.label
    attributes |= identifying_attributes(span)
    if span.is_decided:
        attributes["resp"] = _CORRECTOR
    elif predicted:
        attributes["resp"] = _US
    if span.score is not None and 0 <= span.score <= 1:
        attributes["cert"] = f"{span.score:.4f}"
    return f"<{prefix}{name}{written(attributes)}{further}>", f"</{prefix}{name}>"


def identifying_attributes(span: Span) -> Attributes:
    """A span's id or identity, and if it is a date, its days."""
    attributes: Attributes = {}
    for value in (_string(span, key) for key in ("id", "uri", "identity")):
        if value:
            attributes.setdefault("ref" if _POINTER.fullmatch(value) else "key", value)
    # On any other element, TEI would take these for the time when the name was in use.
    if _ELEMENT_OF.get(span.label) == "date":
        first, last = _string(span, "from"), _string(span, "to")
        days = {"when-iso": first} if first == last else {"from-iso": first, "to-iso": last}
        attributes |= {name: day for name, day in days.items() if _ISO_DATE.fullmatch(day)}
    return attributes


def written(attributes: Mapping[str, str]) -> str:
    """As they stand in a tag, each after a space."""
    return "".join(f" {name}={quoteattr(NOT_XML.sub('', v))}" for name, v in attributes.items())


def _string(span: Span, key: str) -> str:
    value = span.extra.get(key)
    return str(value) if isinstance(value, str | int) else ""
