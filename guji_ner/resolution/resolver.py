"""Documents in, and the same documents out with more keys on their spans."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from ..documents.days import Years
from ..documents.document import Document
from ..documents.keys import Keys, merged, without_inferences
from ..documents.passages import passages
from ..errors import GujiNerError
from ..lists.authority import AuthorityList
from .dates.dating import resolve_dates
from .linking import link
from .people.identifying import resolve_people
from .scope import Scope, by_scope

SCOPES = ("record", "file")
_NUMBER = "\0number"


@dataclass(frozen=True)
class Resolver:
    """The settings of `guji_ner.resolve`, which describes them."""

    authority: Sequence[AuthorityList] = ()
    years: Years | None = None
    scope: str = "record"
    afresh: bool = False

    def __post_init__(self) -> None:
        if self.scope not in SCOPES:
            raise GujiNerError(f"the scope is record or file, not {self.scope!r}")
        years = (0, 0) if self.years is None else self.years
        if [type(year) for year in years] != [int, int] or years[0] > years[1]:
            raise GujiNerError(f"the years are a first and a last, such as 581 618, not {years}")

    def __call__(self, documents: Iterable[Document]) -> Iterator[Document]:
        for together in by_scope(documents, whole_files=self.scope == "file"):
            yield from self._resolved(together)

    def fingerprint(self) -> list[object]:
        """All that decides the results besides the documents, for a run that is resumed."""
        return [[each.stamp for each in self.authority], self.years, self.scope, self.afresh]

    def _resolved(self, documents: list[Document]) -> Iterator[Document]:
        if self.afresh:
            documents = list(map(self._without_inferences, documents))
        # Each span takes a number into its passage, by which its findings come back.
        numbers = count()
        numbered = (_with_keys(d, lambda keys: {**keys, _NUMBER: next(numbers)}) for d in documents)
        scope = Scope(passages(numbered))

        resolve_dates(scope, self.years)
        people = resolve_people(scope)
        if self.authority:
            link(scope, people, self.authority, self.years)

        found = {each.given[_NUMBER]: each.found for each in scope.occurrences}
        findings = (found.get(number, {}) for number in count())
        for document in documents:
            yield _with_keys(document, lambda keys: merged(keys, next(findings)))

    def _without_inferences(self, document: Document) -> Document:
        list_keys = [key for each in self.authority for key in each.passed_keys.values()]
        return _with_keys(document, lambda keys: without_inferences(keys, list_keys))


def _with_keys(document: Document, changed: Callable[[Mapping[str, object]], Keys]) -> Document:
    spans = (replace(span, extra=changed(span.extra)) for span in document.spans)
    return replace(document, spans=tuple(spans))
