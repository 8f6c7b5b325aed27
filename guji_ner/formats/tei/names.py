"""Between entities and TEI's elements: a type is an element, and a span's keys are attributes."""

import re
from collections.abc import Mapping
from functools import lru_cache
from xml.sax.saxutils import quoteattr

from ...documents.edition import GLYPH
from ...documents.keys import DECIDED, DECISIVE_KEYS, SEAL, Keys, checksum, is_derived
from ...documents.marks import Span
from ...tags import OUTSIDE
from .dates import days_of
from .parser import Attributes
from .seal import GIVEN, SEAL_IN_SOURCE, read_seal, seal_token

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
_WRITTEN_BY_US = {"type", "resp", "cert", "source", "key", "ref", "when-iso", "from-iso", "to-iso"}
_ELEMENT_OF = {label: name for name, labels in ELEMENTS.items() for label in labels}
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


def is_ours(attributes: Attributes) -> bool:
    """Whether we wrote this element, and nobody has since given it attributes of another kind."""
    has_own_source = SEAL_IN_SOURCE.sub("", attributes.get("source", "")).strip()
    is_as_written = _WRITTEN_BY_US.issuperset(attributes) and not has_own_source
    return attributes.get("resp") in (_US, _CORRECTOR) and is_as_written


def keys_of(attributes: Attributes, label: str | None, length: int) -> Keys:
    """What the attributes of an element of this type and length say, as the keys of a span."""
    keys: Keys = {}
    seal = read_seal(attributes)
    as_found = seal.get("type", label), seal.get("length", str(length))
    if attributes.get("resp") == _CORRECTOR or as_found != (label, str(length)):
        keys[DECIDED] = True
    elif re.fullmatch(r"0(\.[0-9]+)?|1(\.0+)?", attributes.get("cert", "")):
        keys["score"] = float(attributes["cert"])
    key, pointer = attributes.get("key"), attributes.get("ref")
    if key:
        says = (name for name in ("identity", "id") if seal.get(name) in (GIVEN, checksum(key)))
        keys[next(says, _held_by_key(key))] = key
    if pointer:
        keys["uri" if "id" in keys else "id"] = pointer
    keys |= days_of(attributes)

    derived = {name: seal[name] for name in DECISIVE_KEYS if seal.get(name, GIVEN) != GIVEN}
    if key or pointer:  # one attribute holds either, so an edit of it has not cleared the other
        derived = {name: derived[name] for name in derived if name in (*keys, "from", "to")}
    if attributes.get("resp") == _US and not seal:  # release 0.1 sealed nothing
        derived = {name: checksum(str(keys[name])) for name in DECISIVE_KEYS if name in keys}
    if derived:
        keys[SEAL] = derived
    keys.update((name, attributes[name]) for name in _KEPT_AS_THEY_ARE if name in attributes)
    return keys


def tags_of(span: Span, length: int, prefix: str = "", further: str = "") -> tuple[str, str]:
    """The start tag and the end tag of an entity. `further` are attributes as they are written."""
    name = _ELEMENT_OF.get(span.label, "name")
    attributes = {}
    if name == "name" or span.label != ELEMENTS[name][0]:
        attributes["type"] = span.label
    held = held_keys(span)
    attributes |= {attribute: str(span.extra[keys[0]]) for attribute, keys in held.items()}
    seal = seal_entries(span, held)
    if span.is_decided:
        attributes["resp"] = _CORRECTOR
    elif span.score is not None:
        attributes["resp"] = _US
        seal = {"type": span.label, "length": str(length)} | seal
    if span.score is not None and 0 <= span.score <= 1:
        attributes["cert"] = f"{span.score:.4f}"
    if seal:
        attributes["source"] = seal_token(seal)
    return f"<{prefix}{name}{written(attributes)}{further}>", f"</{prefix}{name}>"


def held_keys(span: Span) -> dict[str, tuple[str, ...]]:
    """The attributes for an id or identity and for a date's days, and the keys that each holds."""
    held: dict[str, tuple[str, ...]] = {}
    for key in "id", "uri", "identity":
        if value := _string(span, key):
            held.setdefault("ref" if _POINTER.fullmatch(value) else "key", (key,))
    # On any other element, TEI would take these for the time when the name was in use.
    if _ELEMENT_OF.get(span.label) == "date":
        days: dict[str, tuple[str, ...]] = {"from-iso": ("from",), "to-iso": ("to",)}
        when = {"when-iso": ("from", "to")} if span.first_day == span.last_day else days
        held |= {
            name: keys for name, keys in when.items() if _ISO_DATE.fullmatch(_string(span, keys[0]))
        }
    return held


def seal_entries(span: Span, held: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """What a reader must be told of these attributes: which are derived, and what `key` holds."""
    keys = (key for own in held.values() for key in own)
    entries = {key: str(span.extra[SEAL][key]) for key in keys if is_derived(span.extra, key)}
    for key in held.get("key", ()):
        if key != _held_by_key(_string(span, key)):
            entries.setdefault(key, GIVEN)
    return entries


def _held_by_key(value: str) -> str:
    """Editions put both names and ids under `key`. One in Chinese characters is a name."""
    name = _NAMESAKE_NUMBER.sub("", value).replace(GLYPH, "")
    return "identity" if all(each.isalpha() and each > "\u2e80" for each in name) else "id"


def written(attributes: Mapping[str, str]) -> str:
    """As they stand in a tag, each after a space."""
    return "".join(map(_attribute, attributes, attributes.values()))


@lru_cache(maxsize=1 << 14)
def _attribute(name: str, value: str) -> str:
    return f" {name}={quoteattr(NOT_XML.sub('', value))}"


def _string(span: Span, key: str) -> str:
    value = span.extra.get(key)
    return str(value) if isinstance(value, str | int) else ""
