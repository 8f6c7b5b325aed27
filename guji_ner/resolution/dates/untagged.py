"""What moves a narrative on without being tagged as a date: dates that the tagger missed,
accessions, changes of reign, and years that pass uncounted. They get no keys."""

from collections.abc import Iterator

from ...documents.kinds import DATE, PERSON
from ..calendar.reigns import LONGEST_NAME, Reign, ReignTable, years_of
from ..calendar.rulers import Ruler
from ..scope import Occurrence, Scope, pattern
from .mention_reader import MentionReader
from .mentions import Mention, Sense
from .numerals import CYCLE, NUMBER, NUMERAL, place_in_cycle
from .owners import Meant, owner_in
from .phrases import Phrase

_MONTH = f"[春夏秋冬]?閏?(?:正|{NUMBER})月"
_SIGNS = pattern(
    f"""
    (?=[元一二三四五六七八九十正春夏秋冬閏明初中末即嗣踐登受立改居後積久])
    (?: (?P<year> (?:元|{NUMBER})[年載] (?: {_MONTH} (?:{CYCLE})? )? )
      | (?P<month> {_MONTH} {CYCLE} | [春夏秋冬]閏?(?:正|{NUMBER})月 )
      | (?P<next_year> 明年 )
      | (?P<part> [初中末] )
      | (?P<accession> 即[帝皇]{{0,2}}位|嗣位|踐[阼祚極]|登[極基]|受禪 | (?<=[宗帝祖])立 )
      | (?P<new_reign> 改[元年][為曰]? )
      | (?P<time_passes> [居積](?:數|{NUMERAL}+餘?)[年歲載] | 後數[年歲載] | 久之 )
    )
    """
)
_MAY_BE_NO_DATE = 3.0


def untagged(scope: Scope, reader: MentionReader, table: ReignTable) -> Iterator[Mention]:
    text = scope.text
    taken = bytearray(len(text) + 1)
    spans = [o for o in scope.occurrences if o.kind == DATE or o.given.get("decided")]
    for start, end in *((o.start, o.end) for o in spans), *scope.rejected:
        taken[start:end] = b"\1" * (end - start)

    def is_free(start: int, end: int) -> bool:
        return not any(taken[start:end])

    for sign in _SIGNS.finditer(text):
        start, end = sign.span()
        kind = sign.lastgroup
        if kind == "time_passes":
            if scope.mark_before(start):
                yield Mention(start, start, "", [], lets_time_pass=True)
            continue
        if not is_free(start, end):
            continue
        if sign[0] == "立" and not scope.mark_at(end):
            continue
        if kind == "accession":
            owner = owner_in(text[max(start - LONGEST_NAME, 0) : start], table)
            if owner.rulers:
                start -= len(owner.name)
                years = {
                    _from_accession(ruler, year, table): year
                    for ruler in owner.rulers
                    for year in (ruler.first_year, *ruler.restored_in)
                }
                yield _accession(scope, start, end, owner.name, years)
            continue
        if kind == "new_reign":
            name = _reign_in([text[end : end + n] for n in (4, 2)], table)
            if name and is_free(end, end + len(name)):
                years = {reign: reign.first_year for reign in table.called(name)}
                yield _accession(scope, start, end + len(name), name, years)
            continue

        name = ""
        if kind in ("year", "part"):
            name = _reign_in([text[max(start - n, 0) : start] for n in (4, 3, 2)], table)
        start -= len(name)
        is_plain = kind in ("month", "next_year") or (kind == "year" and "月" in sign[0])
        if kind == "year" and not (name or is_plain):  # 五年，卒, or 五年春 as annals have it
            ends_date = scope.text[end : end + 1] in "，春夏秋冬"
            is_plain = ends_date and scope.mark_before(start) in ("。", "\n")
        if kind == "year" and not (name or is_plain) and scope.mark_at(end) and sign[0][0] != "元":
            # A date that was missed, or a length of time: either way the last year is over.
            yield Mention(start, end, "", [], lets_time_pass=True)
        elif (name or is_plain) and is_free(start, end):
            mention = Mention(start, end, scope.written[start:end], [])
            reader.read(mention, text[start:end])
            # Two characters before 中 or 三年 may spell a reign's name by chance.
            is_sure = kind == "year" and ("月" in sign[0] or scope.mark_before(start))
            mention.is_doubtful = mention.is_doubtful or bool(name and not is_sure)
            if not name:
                mention.as_no_date = min(mention.as_no_date, _MAY_BE_NO_DATE)
            if mention.senses:
                yield mention


def days_tagged_as_people(scope: Scope) -> Iterator[Occurrence]:
    """Tang books write the day 丙子 as 景子, which a model may take for a name."""
    for person in scope.of_kind(PERSON):
        is_day = len(person.name) == 2 and place_in_cycle(person.name) is not None
        if (
            is_day
            and person.name[0] == "景"
            and not person.given.keys() & {"decided", "identity", "id"}
        ):
            yield person


def _accession(scope: Scope, start: int, end: int, name: str, years: dict[Reign, int]) -> Mention:
    senses = [Sense(Phrase(), [Meant(reign, 0, len(years) == 1) for reign in years], name)]
    words = scope.written[start:end]
    return Mention(
        start, end, words, [], senses, is_doubtful=True, accession=years, is_proclaimed=True
    )


def _reign_in(names: list[str], table: ReignTable) -> str:
    return next((name for name in names if len(name) > 1 and table.called(name)), "")


def _from_accession(ruler: Ruler, year: int, table: ReignTable) -> Reign:
    """The reign by which a text counts after he has come to the throne."""
    own = (reign for reign in table.of_state(ruler.state) if year <= reign.first_year <= year + 1)
    return next(own, years_of(ruler))
