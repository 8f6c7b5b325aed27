"""The ties of kinship in a network of people."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from ..resolution.lives.citing import CitedFact

if TYPE_CHECKING:
    import networkx


def add_kinship(
    graph: "networkx.Graph[str]",
    nodes: Mapping[tuple[str, str], str],
    facts: Iterable[CitedFact],
    clean: Callable[[str], str],
) -> None:
    """`nodes` has the node for each file and identity, and `clean` makes a string fit for XML.

    Ties have no direction, so `relative` says which of the two is the father, wife and so on.
    """
    known = dict(nodes)

    def node(file: str, identity: str) -> str:
        if (file, identity) not in known:  # the model has tagged no mention of them
            name = label = clean(identity)
            while name in graph:
                name = f"{label} #{len(graph)}" if name == label else f"{name}+"
            graph.add_node(name, label=label, mentions=0, forms="")
            known[file, identity] = name
        return known[file, identity]

    for cited in (each for each in facts if each.fact.kind == "kin"):
        fact = cited.fact
        person, relative = node(cited.file, fact.person), node(cited.file, str(fact.value))
        if person == relative:
            continue
        citation = clean(f"{cited.file}, {cited.place.reference}")
        if not graph.has_edge(person, relative):
            graph.add_edge(person, relative, weight=1, references=citation)
        tie = graph.edges[person, relative]
        if "relation" not in tie:
            tie["relation"] = clean(str(fact.keys.get("relation") or "other"))
            tie["relative"] = relative
            tie["term"] = clean(str(fact.keys.get("term") or ""))
            tie["kinship_reference"] = citation
