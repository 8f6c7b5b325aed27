"""Where a biography or an epitaph opens, and whose it is. It needs no dates."""

from collections.abc import Iterator

from ...documents.kinds import PLACE
from ...documents.variants import folded
from ..scope import PAUSES, SENTENCE_ENDS, Occurrence, Scope, pattern
from .epitaphs import epitaphs
from .opening import Opening
from .personal_names import analysed, consorts_surname, leading_surname
from .stated_names import GIVEN_NAME, StatedNames, others_among

_PAUSE = rf"[{PAUSES}\s]"
_NO_PLACE = "[一二三四五六七八九十百千萬餘數使遣殺其之夫何]"
_BIOGRAPHY_OPENS = pattern(
    f"者|{_PAUSE}*(?:[本俗]?姓|[字諱]|[本初]名|不知何|未詳|[^。]{{2,10}}(?<!{_NO_PLACE})人[也。，])"
    f"|[^。]{{2,14}}[子孫弟]也"
)
_NAMES = rf"者?{_PAUSE}?(?:(?:字|[本初]?名)\w{{1,2}}?{_PAUSE}?(?:以字行{_PAUSE}?)?){{0,2}}"
_NATIVE_OF = pattern(rf"{_NAMES}(?P<place>\w{{1,8}}?)(?<!{_NO_PLACE})人(?P<final>也)?")
_COURTESY_NAME = pattern(rf"{_PAUSE}?字\w")
_BEFORE_COURTESY_NAME = pattern(rf"\s*(?P<name>[^\W字諱]{{1,4}}){_PAUSE}?字\w")
_MORE_NAMES = pattern("者|字|[本初]?名")
_MAY_OPEN = pattern(rf"[\w{PAUSES}]{{3,18}}?人")
_RELATIVE = pattern(r"[子弟孫]\w{0,4}$")
_AFTER_KIN = pattern("[祖父考兄弟子孫]$")
_OF_A_MONK = pattern("[法道慧惠智僧曇普真圓淨妙善德行義覺悟了守清文如無元師]")
_APPRAISAL = pattern(r"\s*(?:[論贊賛讚評]曰|史臣.{0,3}曰|太史公曰)")
_LONGEST_NAME = 10


def openings(scope: Scope) -> list[Opening]:
    """In the order of the text."""
    names = StatedNames(scope)
    pieces = [each for section in scope.sections for each in epitaphs(scope, section, names)]
    under_title = {scope.section_at(each.start) for each in pieces if each.is_epitaph}
    taken = {at for each in pieces for place in each.places for at in place}
    for each in _Biographies(scope, names).found():
        section = scope.section_at(each.start)
        if each.start not in taken and each.start >= section.body and section not in under_title:
            pieces.append(each)
            taken.update(each.places[0] if each.places else (each.start, each.start + 1))
    return sorted(pieces, key=lambda each: each.start)


def appraisals(scope: Scope) -> list[int]:
    """Where the historian steps forward, which ends the last life."""
    return [start for start in scope.paragraph_starts if _APPRAISAL.match(scope.text, start)]


class _Biographies:
    """A tagger often misses the name that opens one, or cuts it short, so the words count first."""

    def __init__(self, scope: Scope, names: StatedNames) -> None:
        self._scope, self._names = scope, names
        self._places = {each.start: each.end for each in scope.of_kind(PLACE) if each.aside is None}

    def found(self) -> Iterator[Opening]:
        """The surest first. A later one may have the same subject."""
        scope = self._scope
        yield from filter(None, map(self._under_name, range(len(scope.sections))))
        yield from filter(None, map(self._with_courtesy_name, scope.paragraph_starts))
        yield from filter(None, map(self._with_native_place, scope.paragraph_starts))
        for mention in self._names.tagged.values():
            if mention.aside is None and self._opens(mention):
                yield self._built(mention.start, mention.end)

    def _under_name(self, number: int) -> Opening | None:
        """The heading is a name, with which the text then begins."""
        section = self._scope.sections[number]
        name = folded(section.heading).removesuffix(folded("傳"))
        is_name = 2 <= len(name) <= _LONGEST_NAME and section.start < section.body
        if is_name and self._scope.text.startswith(name, section.body):
            end = section.body + len(name)
            if _BIOGRAPHY_OPENS.match(self._scope.text, end) or consorts_surname(name):
                return self._built(section.body, end)
        return None

    def _with_courtesy_name(self, start: int) -> Opening | None:
        text = self._scope.text
        match = _BEFORE_COURTESY_NAME.match(text, start)
        if not match:
            return None
        name, (start, end) = match["name"], match.span("name")
        # The last life may end in 子諷, and the next open with 諷字.
        before = text[max(start - 12, 0) : start].strip().rstrip(PAUSES)
        if len(name) <= 2 and name in before and _RELATIVE.search(before[: before.rindex(name)]):
            return self._built(start, end)._replace(is_relatives=True)
        is_name = len(name) > 1 and (leading_surname(name) or len(name) < 4)
        return self._built(start, end) if is_name and _NATIVE_OF.match(text, end) else None

    def _with_native_place(self, start: int) -> Opening | None:
        text = self._scope.text
        surname = _MAY_OPEN.match(text, start) and leading_surname(text[start : start + 3])
        if not surname:
            return None
        for end in start + len(surname) + 1, start + len(surname) + 2:
            origin = _NATIVE_OF.match(text, end)
            if (
                origin
                and text[end - 1].isalpha()
                and self._begins_with_place(end, origin.end("place"))
            ):
                return self._built(start, end)
        return None

    def _begins_with_place(self, start: int, end: int) -> bool:
        is_after_names = _MORE_NAMES.match(self._scope.text, start)
        return any(at in self._places for at in range(start, end if is_after_names else start + 1))

    def _is_all_places(self, start: int, end: int) -> bool:
        """Whether only places, such as 汝州郟城, follow the names and lead up to `end`."""
        first = next((at for at in range(start, end) if at in self._places), end)
        reached = first
        while reached in self._places:
            reached = self._places[reached]
        return first < end == reached and self._begins_with_place(start, end)

    def _opens(self, mention: Occurrence) -> bool:
        scope = self._scope
        opens_paragraph = mention.start - mention.paragraph.start < 4
        opens_paragraph = opens_paragraph and len(scope.before(mention, 3)) < 2
        if opens_paragraph and _BIOGRAPHY_OPENS.match(scope.after(mention, 16)):
            return True
        origin = _NATIVE_OF.match(scope.text, mention.end, mention.paragraph.stop)
        if not origin or not (
            opens_paragraph or analysed(mention.written).is_surname_and_given_name
        ):
            return False
        if opens_paragraph:
            is_place = self._begins_with_place(mention.end, origin.end("place"))
            return is_place or bool(origin["final"] or scope.mark_at(origin.end()))
        # A print shows no paragraph where the last one has filled its column.
        before = scope.before(mention, 3)
        if _COURTESY_NAME.search(before + mention.name[0]):
            return False
        if _AFTER_KIN.search(before) and not scope.mark_before(mention.start):
            return False
        is_bare = not scope.has_own_marks(mention.paragraph)
        mark = scope.mark_before(mention.start)
        if not (mark in SENTENCE_ENDS if mark else is_bare and not scope.mark_at(mention.end)):
            return False
        is_origin = is_bare and self._is_all_places(mention.end, origin.end("place"))
        is_origin = is_origin and bool(origin["final"] or scope.mark_at(origin.end()))
        return bool(_COURTESY_NAME.match(scope.text, mention.end) or is_origin)

    def _built(self, start: int, end: int) -> Opening:
        """The life of the one whose name is `start:end`."""
        scope = self._scope
        written, name = scope.written[start:end], scope.text[start:end]
        stated = list(self._names.after(end, len(scope.text)))
        consort = consorts_surname(name)
        surname = written[consort.start : consort.stop] or written[: len(analysed(name).surname)]
        has_courtesy_name = _COURTESY_NAME.match(scope.text, end)
        ahead = scope.text[end : end + 600]
        goes_by_the_rest = len(name) in (2, 3) and (
            ahead.count(name[1:]) - ahead.count(name) >= (1 if len(name) == 3 else 3)
        )
        if not surname and (goes_by_the_rest or (has_courtesy_name and len(name) == 2)):
            is_lay = not (_OF_A_MONK.match(name) or analysed(name).clerical or analysed(name).title)
            surname = written[0] if is_lay and "姓" not in scope.text[end : end + 30] else ""

        mention = self._names.tagged.get(start)
        if mention and mention.end == end and not consort:
            return Opening(start, mention, written, surname)
        given = next((each.written for each in stated if each.kind == GIVEN_NAME), "")
        is_renamed = bool(consort and given)
        return Opening(
            start,
            name=surname + given if is_renamed else written,
            surname=surname,
            other_names=(written,) * is_renamed + others_among(stated),
            places=(range(start, end), *(range(each.start, each.end) for each in stated)),
            is_womans=bool(consort),
        )
