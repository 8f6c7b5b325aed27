"""What the user or the edition has said of who is who, laid over what the text says.

A decision on a full name speaks for its bearer, and the short forms follow. One on a short form
that names somebody else takes only that mention away. People who then share an identity or an id
are one.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...documents.variants import folded
from ..scope import Occurrence
from .namesakes import numbered, unnumbered
from .person import Person
from .personal_names import analysed


class _Claim(NamedTuple):
    identity: str | None
    id: str | None

    @classmethod
    def on(cls, mention: Occurrence) -> "_Claim":
        identity, id_ = mention.decided("identity"), mention.decided("id")
        return cls(str(identity) if identity else None, str(id_) if id_ else None)

    def suits(self, person: Person) -> bool:
        """Whether it contradicts nothing that has been decided about them."""
        pairs = zip(self, (person.given_identity, person.given_id), strict=True)
        return all(folded(own) == folded(theirs) for own, theirs in pairs if own and theirs)

    def grant(self, person: Person) -> None:
        person.given_id = person.given_id or self.id
        if self.identity and not person.given_identity:
            if folded(self.identity) != folded(person.identity):
                person.ruler = None
            person.identity = person.given_identity = self.identity
            person.learn(unnumbered(self.identity))


def with_decisions(people: list[Person], mentions: Iterable[Occurrence]) -> list[Person]:
    """`people` as the decisions on `mentions` leave them, each with an identity of their own."""
    claims = {mention: claim for mention in mentions if any(claim := _Claim.on(mention))}
    placed = {mention for person in people for mention in person.mentions}
    doubtful = [_alone(each, claim) for each, claim in claims.items() if each not in placed]
    ids_of_full_names = {
        claim.id for mention, claim in claims.items() if analysed(mention.written).is_full
    }
    divided = [part for each in people for part in _divided(each, claims, ids_of_full_names)]
    return _united([*divided, *doubtful]) if claims else divided


def _divided(
    person: Person, claims: dict[Occurrence, _Claim], ids_of_full_names: set[str | None]
) -> Iterator[Person]:
    """Those whom the mentions of `person` turn out to be."""
    mentions = [each for each in person.mentions if not each.is_cleared("identity")]
    if len(mentions) == len(person.mentions) and not any(each in claims for each in mentions):
        yield person
        return

    fullest = analysed(person.fullest_name)
    parts: list[Person] = []
    bearers: dict[Occurrence, Person] = {}
    for mention in mentions:
        if mention in claims and analysed(mention.written).core == fullest.core:
            part = next(filter(claims[mention].suits, parts), None) or _unmentioned(person)
            parts += [part] if part not in parts else []
            claims[mention].grant(part)
            bearers[mention] = part

    parts = parts or [_unmentioned(person)]
    current = parts[0]
    for mention in mentions:
        bearer = current = bearers.get(mention, current)
        claim = claims.get(mention)
        if claim and mention not in bearers:
            fitting = (p for p in (current, *parts) if _names(claim, p, ids_of_full_names))
            found = next(fitting, None)
            if found is None:
                yield _alone(mention, claim)
                continue
            claim.grant(bearer := found)
        bearer.add_mention(mention, person.grounds[mention])
    for part in parts[1:]:
        part.year_alive = None
    yield from (part for part in parts if part.mentions)


def _names(claim: _Claim, person: Person, ids_of_full_names: set[str | None]) -> bool:
    """Whether a decision on a short form means its bearer, rather than somebody else."""
    if not claim.suits(person):
        return False
    if claim.id and claim.id == person.given_id:
        return True
    if claim.identity:
        is_theirs = folded(claim.identity) == folded(person.identity)
        return is_theirs or analysed(claim.identity) in person.names.keys() - person.other_names
    return claim.id not in ids_of_full_names


def _unmentioned(person: Person) -> Person:
    """Someone with all their names, and no mention yet."""
    names, others = dict(person.names), set(person.other_names)
    return replace(person, mentions=[], grounds={}, names=names, other_names=others)


def _alone(mention: Occurrence, claim: _Claim) -> Person:
    mention.found.clear()  # any candidates
    person = Person([mention], grounds={mention: "given as"}, identity=mention.written)
    claim.grant(person)
    if not person.names:
        person.learn(mention.written)
    return person


def _united(people: list[Person]) -> list[Person]:
    """Those with a decision join whoever else has that id or identity."""

    def rank(person: Person) -> tuple[bool, bool]:
        """The first of several keeps their name."""
        is_renamed = all(each.name != folded(person.identity) for each in person.mentions)
        return is_renamed, not person.has_full_name

    kept: list[Person] = []
    by_id: dict[str | None, Person] = {}
    by_identity: dict[str, Person] = {}
    for person in sorted(people, key=rank):
        claim = _Claim(person.given_identity, person.given_id)
        same = by_id.get(claim.id) if claim.id else None
        namesake = by_identity.get(folded(person.identity))
        if not same and namesake and (claim.identity or namesake.given_identity):
            same = namesake
        if same and claim.suits(same):
            claim.grant(same)
            same.absorb(person, "given as")
            person = same
        else:
            kept.append(person)
        by_id.setdefault(person.given_id, person)
        by_identity.setdefault(folded(person.identity), person)

    kept.sort(key=lambda person: person.mentions[0].start)
    taken = {person.given_identity for person in kept}
    for person in (each for each in kept if not each.given_identity):
        name, number = unnumbered(person.identity), 1
        while person.identity in taken:
            number += 1
            person.identity = numbered(name, number)
        taken.add(person.identity)
    return kept
