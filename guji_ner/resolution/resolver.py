"""Documents in, and the same documents out with their derived values worked out again."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from pathlib import Path

from ..documents.days import Years
from ..documents.derivation import (
    RESOLVED_WITH,
    Derivation,
    OwnReign,
    derivation_of,
    is_resolved,
)
from ..documents.document import Document, origin
from ..documents.keys import DECISIVE_KEYS
from ..documents.passages import passages, with_all_passages
from ..errors import GujiNerError
from ..lists.authority import AuthorityList
from .bare_wording import BareWording
from .dates.chapters import Chapters
from .dates.dating import reigns_named, resolve_dates
from .findings import has_listed_keys, with_findings
from .links.linking import link
from .lives.fact_finding import with_facts
from .people.biographies import openings
from .people.identifying import resolve_people
from .scope import Scope, by_scope

logger = logging.getLogger(__name__)

SCOPES = ("record", "file")


@dataclass(frozen=True)
class Resolver:
    """The settings of `guji_ner.resolve`, which describes them.

    What they leave open is taken from the way in which a document was resolved before.
    """

    authority: Sequence[AuthorityList] = ()
    years: Years | None = None
    scope: str | None = None
    afresh: bool = False
    reigns: Sequence[OwnReign] = ()
    _chapters: Chapters = field(default_factory=Chapters, init=False, repr=False)
    _recorded_lists: dict[tuple[str, str | None], AuthorityList | None] = field(
        default_factory=dict, init=False, repr=False
    )

    def __post_init__(self) -> None:
        if self.scope not in (None, *SCOPES):
            raise GujiNerError(f"the scope is record or file, not {self.scope!r}")
        years = (0, 0) if self.years is None else self.years
        if [type(year) for year in years] != [int, int] or years[0] > years[1]:
            raise GujiNerError(f"the years are a first and a last, such as 581 618, not {years}")

    def __call__(self, documents: Iterable[Document]) -> Iterator[Document]:
        scope = self.scope or ("" if self.afresh else None)
        for together in by_scope(documents, scope):
            yield from self._resolved(together)

    def again(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Only the files that were resolved before, for a step that has changed their spans."""
        for _, group in groupby(documents, key=origin):
            first = next(group)
            of_file: Iterable[Document] = chain([first], group)  # noqa: B031
            if not is_resolved(first) and first.extra.get("file"):
                of_file = list(of_file)  # release 0.1 left no sign on a line without entities
                first = next(filter(is_resolved, of_file), first)
            yield from self(of_file) if is_resolved(first) else of_file

    def fingerprint(self) -> list[object]:
        """All that decides the results besides the documents, for a run that is resumed."""
        stamps = [each.stamp for each in self.authority]
        return [stamps, self.years, self.scope, self.afresh, self.reigns]

    def know_of(self, files: Iterable[Path], read: Callable[[Path], list[Document]]) -> None:
        """Be told of all inputs, since a chapter may follow one that this process skips."""
        self._chapters.know_of(files, read)

    def _resolved(self, documents: list[Document]) -> list[Document]:
        recorded = derivation_of(documents[0])
        settings = self._settings(recorded, documents)
        settings = self._chapters.following_on(origin(documents[0]), documents, settings)
        at_hand = [self._list(*each, documents[0]) for each in settings.authority]
        lists = [each for each in at_hand if each]

        bare = BareWording(list(passages(documents)))
        before = bare.passages
        scope = Scope(before, only_given=True)
        settings = replace(settings, reigns=reigns_named(settings.reigns, scope, settings.follows))
        lives = openings(scope)
        starts = [life.start for life in lives]
        timeline = resolve_dates(scope, starts, settings.years, settings.reigns, settings.follows)
        people = resolve_people(scope, timeline, lives, settings.years)
        if lists:
            link(scope, people, lists, timeline, settings.years)

        after = with_findings(before, scope, settings.unknown_lists or not all(at_hand))
        after = with_facts(after, scope, timeline)
        if recorded is None and not self.afresh:
            _report_changes(before, after)
        after = bare.restored(after)
        record = {RESOLVED_WITH: settings.record()}
        return [
            replace(d, extra={**d.extra, **record}) for d in with_all_passages(documents, after)
        ]

    def _settings(self, recorded: Derivation | None, documents: list[Document]) -> Derivation:
        if self.afresh:
            recorded = Derivation()
        elif recorded is None:
            spans = (span for document in documents for span in document.spans)
            recorded = Derivation(unknown_lists=any(map(has_listed_keys, spans)))
        lists = {each.path.as_posix(): each.encoding for each in self.authority}
        lists |= {path: encoding for path, encoding in recorded.authority if path not in lists}
        given = {name for name, *_ in self.reigns}
        return replace(
            recorded,
            reigns=(*self.reigns, *(each for each in recorded.reigns if each[0] not in given)),
            years=(self.years[0], self.years[1]) if self.years else recorded.years,
            scope=self.scope or recorded.scope,
            authority=tuple(lists.items()),
            outdated=False,
        )

    def _list(self, path: str, encoding: str | None, document: Document) -> AuthorityList | None:
        """One that was given now, or else a recorded one where it was or beside the document."""
        given = next((each for each in self.authority if each.path.as_posix() == path), None)
        if given:
            return given
        if (path, encoding) not in self._recorded_lists:
            folder = Path(document.source).parent
            places = Path(path), folder / path, folder / Path(path).name
            found = next(filter(Path.is_file, places), None)
            self._recorded_lists[path, encoding] = AuthorityList(found, encoding) if found else None
            if not found:
                logger.warning(
                    "%s was resolved with %s, which is not here. The ids from it stay, but no "
                    "other name gets one; `resolve --authority` names the list again",
                    *(document.source, path),
                )
        return self._recorded_lists[path, encoding]


def _report_changes(before: Sequence[Document], after: Sequence[Document]) -> None:
    """In a file of release 0.1, an edit by hand cannot be told from a derived value."""
    changes = [
        f"{passage.text[old.start : old.end]} had the {key} {old.extra[key]}"
        for passage, now in zip(before, after, strict=True)
        for old, new in zip(passage.spans, now.spans, strict=True)
        for key in DECISIVE_KEYS
        if old.extra.get(key) and old.extra[key] != new.extra.get(key)
    ]
    if changes:
        logger.warning(
            "%s: %d values that an earlier release derived have changed; if you had edited any of "
            "them by hand, do so again: %s",
            *(before[0].source, len(changes), "; ".join(changes[:10])),
        )
