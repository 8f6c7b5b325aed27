"""Who appears with whom, as GEXF for Gephi or as GraphML.

Two people are tied by each paragraph that names both. Unpunctuated editions may give a whole
chapter as one paragraph, so the two must also stand within `NEARBY` characters of each other.
"""

import io
import logging
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from ..documents.document import Document
from ..documents.kinds import PERSON
from ..documents.mention import Mention, Referent, Referents
from ..resolution.gathering import mentions
from ..resolution.lives.citing import cited_facts
from .kin_ties import add_kinship
from .rows import as_cell

if TYPE_CHECKING:
    import networkx

logger = logging.getLogger(__name__)

NEARBY = 500
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# networkx gives these names a meaning of their own in GEXF.
_SPECIAL = frozenset("id label pid start end spells slices parents viz key".split())

Pair = tuple[str, str]


def write_gexf(documents: Iterable[Document]) -> bytes:
    import networkx

    writer = networkx.readwrite.gexf.GEXFWriter(_graph(documents))
    writer.graph_element.attrib.pop("name", None)  # GEXF 1.2 has no such attribute
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()


def write_graphml(documents: Iterable[Document]) -> bytes:
    import networkx

    file = io.BytesIO()
    networkx.write_graphml(_graph(documents), file)
    return file.getvalue()


def _graph(documents: Iterable[Document]) -> "networkx.Graph[str]":
    import networkx

    documents = list(documents)
    people = Referents()
    entities: dict[tuple[str, str], str] = {}  # by file and identity
    meetings: dict[Pair, list[Mention]] = defaultdict(list)
    identified = filter(_is_somebody, mentions(documents))
    for _, group in groupby(identified, key=lambda mention: mention.paragraph):
        paragraph = list(group)
        for mention in paragraph:
            people.add(mention)
            entities[mention.file, str(mention.keys.get("identity"))] = mention.entity
        for pair, where in _pairs(paragraph).items():
            meetings[pair].append(where)
    if not any("identity" in person.keys or "id" in person.keys for person in people.values()):
        logger.warning("no person has an identity, so each spelling is a node; resolve first")

    graph: networkx.Graph[str] = networkx.Graph()
    nodes = dict(zip(people, _unique_names(people.values()), strict=True))
    for key, person in people.items():
        graph.add_nodes_from([(nodes[key], _node_attributes(person))])
    for (first, second), places in meetings.items():
        references = (each.citation for each in places)
        graph.add_edge(
            nodes[first],
            nodes[second],
            weight=len(places),
            references=_for_xml("; ".join(references)),
            **_years(places),
        )
    named = {person: nodes[entity] for person, entity in entities.items()}
    add_kinship(graph, named, cited_facts(documents), _for_xml)
    return graph


def _is_somebody(mention: Mention) -> bool:
    """A short name that resolving left open between two people ties neither."""
    is_open = mention.keys.get("candidates") and not mention.keys.get("identity")
    return mention.kind == PERSON and not is_open


def _pairs(paragraph: list[Mention]) -> dict[Pair, Mention]:
    """Each pair of people, and the mention that first brings them together."""
    pairs: dict[Pair, Mention] = {}
    recent: deque[Mention] = deque()
    for mention in paragraph:
        while recent and mention.position - recent[0].position > NEARBY:
            recent.popleft()
        for other in recent:
            if other.entity != mention.entity:
                first, second = sorted((other.entity, mention.entity))
                pairs.setdefault((first, second), mention)
        recent.append(mention)
    return pairs


def _unique_names(people: Iterable[Referent]) -> Iterator[str]:
    bearers: dict[str, int] = defaultdict(int)
    for person in people:
        name = _for_xml(person.name)
        bearers[name] += 1
        yield name if bearers[name] == 1 else f"{name} #{bearers[name]}"


def _node_attributes(person: Referent) -> dict[str, object]:
    attributes: dict[str, object] = {
        "label": _for_xml(person.name),
        "mentions": person.count,
        "forms": _for_xml(person.forms_used),
    }
    further = {"authority_id": person.keys.get("id"), **person.further_keys}
    for key, value in further.items():
        if value is not None:
            name = key
            while name.lower() in (*_SPECIAL, *map(str.lower, attributes)):  # readers ignore case
                name = f"list_{name}"
            attributes[_for_xml(name)] = _for_xml(str(as_cell(value)))
    return attributes


def _years(places: list[Mention]) -> dict[str, int]:
    years = [mention.year for mention in places if mention.year is not None]
    return {"first_year": min(years), "last_year": max(years)} if years else {}


def _for_xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
