"""The dates that a scope's time spans amount to, once the text around them has been read."""

import math
import re
from collections.abc import Iterator

from ...documents.days import LONGEST_MONTH, LONGEST_YEAR, iso_day
from ...documents.kinds import DATE, PERSON, PLACE
from ..calendar.reigns import ReignTable
from ..calendar.rulers import rulers_called
from ..scope import PAUSES, Occurrence, Scope, pattern
from .mentions import Cue, Given, Mention, Sense
from .numerals import NUMERAL
from .owners import Owner, named_reigns, owner_in, rulers_years
from .phrases import Phrase, parse
from .readings import ABOUT, DAY, MONTH, SEASON, YEAR

# A bare 三年 or 七日 is a length of time after these words, or before those.
_BEFORE_DURATION = pattern(
    """(?: [居凡經積歷逾踰閱垂近僅滿約立行留住止病過已每期復給免徒喪去壽餘數]
         | [不未後前共計得可且將此是斯] | 在.{1,2} | [繫系]獄
         | 即位|享國|首尾|出入|視事|[二三四五六七八九十百] )$"""
)
_AFTER_DURATION = pattern("之[喪久間後內中]|[餘矣而間乃許不閒]|有餘|[以已]?[後來]|一[度次]")
_BEFORE_DATE = pattern("[「『」』（）【】以於于至及自到逮迄暨迨洎粵時在從起春夏秋冬年月歲又]$")
_LORD = pattern(".?[隱桓莊閔僖文宣成襄昭定哀惠武景靈穆獻平幽厲康孝悼簡懿頃威元][公王侯]")
_CLAUSE = re.compile(f"[^{PAUSES}「」『』（）【】《》　 \n]*$")
_LOOK_BACK = pattern("(?:^|[。」\n　])(?:初|始|先是|先時|曩|昔|曩者|昔者|往者)[，,]?[^。]{0,8}$")
_BEFORE_CITED = pattern("[如依用舉援循遵倣仿引按案據準准云曰言謂稱自][：:，,「]?.{0,2}$")
_AFTER_CITED = pattern(
    "之?(?:故事|[舊定]?[制例律令詔格式典儀]|[以已][來前後]|所[定置立造鑄賜]|[^，。]{0,2}(?:逋|[租稅賦]))"
)
_BEFORE_DATE_OF_DEATH = pattern("[卒薨崩終殂歿沒死逝寂化享壽]")
_PROCLAIMING = pattern("(?:改元|改年|建元|年號|號)[為曰]?$")
_ENDS_IN_A_TIME = pattern("[初中末間]年?$")
_STATE_ALONE = pattern("(?:^|[以於于至及自到逮迄暨迨洎時在即當]).$")
_HISTORY = range(625_000, 2_817_000)  # days, from about 3000 BC to AD 3000
_OWNER_LENGTH = 8
_IS_COUNT = pattern(f"(?:{NUMERAL}|有)+[年載月日]")
_AGE = pattern(f"(?:時|行|甫)?年{NUMERAL}|{NUMERAL}+歲")


class MentionReader:
    def __init__(self, scope: Scope, table: ReignTable) -> None:
        self._scope, self._table = scope, table
        people = scope.of_kind(PERSON)
        self._people = {person.name for person in people if len(person.name) > 2}
        self._person_ends = {person.end for person in people}
        self._place_ends = {place.end for place in scope.of_kind(PLACE)}
        self._name_ends = {o.end for o in scope.occurrences if o.kind != DATE and len(o.name) > 1}

    def tagged(self) -> Iterator[Mention]:
        dates: list[list[Occurrence]] = []
        for occurrence in self._scope.of_kind(DATE):
            if dates and self._continues(dates[-1], occurrence):
                dates[-1].append(occurrence)
            else:
                dates.append([occurrence])
        for pieces in dates:
            words = "".join([piece.written for piece in pieces])
            mention = Mention(pieces[0].start, pieces[-1].end, words, pieces)
            if any(piece.is_cleared("from") for piece in pieces):
                # Be 五年 a length of time or an unknown year, 明年 cannot count across it.
                mention.lets_time_pass = "年" in words
            else:
                self.read(mention, "".join([piece.name for piece in pieces]))
            mention.given = _given(pieces[0]) if pieces[0].given else None
            yield mention

    def read(self, mention: Mention, words: str) -> None:
        """Give it the senses of its folded words."""
        before = self._scope.text[mention.start - 1 : mention.start]
        is_leap = before == "闰" or (before == "后" and words.startswith("九月"))
        words = before * is_leap + words
        phrase = parse(words, self._table)
        if phrase is None:
            mention.lets_time_pass = self._is_age_in_life(mention, words)
            return
        if before == "某" and not phrase.reign:  # 某甲子 is a day left blank
            return
        follows_event = before == "之" and not self._scope.mark_before(mention.start)
        if phrase.years_on and follows_event and self._has_clauses(mention):
            mention.lets_time_pass = True  # 即位之明年 is not counted from the last date
            return
        if phrase.reign:
            self._read_named(mention, phrase, words)
        elif phrase.year:
            self._read_numbered(mention, phrase, words)
        elif (
            phrase.owner and phrase.gives_year and len(phrase.owner) > 1 and phrase.years_on is None
        ):
            mention.refusal = "counted by a ruler or reign that the tables lack"
        else:
            mention.senses = [Sense(phrase)]
            mention.as_no_date = self._as_duration(mention, phrase, words)
        if phrase.gives_year or phrase.reign:
            mention.cue = self._cue(mention, phrase)

    def _read_named(self, mention: Mention, phrase: Phrase, words: str) -> None:
        clause, opens_clause = self._clause_before(mention)
        # The tagger may have cut the name short, as in 始 and 建國元年, or 中 and 大通元年.
        wider = parse(clause + words, self._table) if clause and not phrase.owner else None
        if wider and len(wider.reign) > len(phrase.reign) and wider.reign.endswith(phrase.reign):
            self._add_named(mention, phrase._replace(reign=wider.reign), wider.owner, False)
            mention.words = clause[len(phrase.reign) - len(wider.reign) :] + mention.words
            return

        mention.is_proclaimed = bool(phrase.part_of_reign and _PROCLAIMING.search(clause))
        in_span = owner_in(phrase.owner, self._table)
        is_firm = in_span.is_whole or (opens_clause and not phrase.owner)
        self._add_named(mention, phrase, clause + phrase.owner, is_firm)
        # Part of a name that the tables lack, as 嘉慶 is of 彰聖嘉慶, is no match.
        is_checked = phrase.year and phrase.year_cycle is not None
        mention.is_doubtful = bool(phrase.owner and not in_span.name and not is_checked)
        # A rebel may proclaim an old name again, and 臨大寶之五載 is an emperor's fifth year.
        mention.is_doubtful |= mention.is_proclaimed or bool(
            phrase.year and f"{phrase.reign}之" in words
        )
        is_bare = words.removesuffix("年") == phrase.reign  # 大有年 is a great harvest
        is_placed = phrase.year or _ENDS_IN_A_TIME.search(words)
        is_a_verb = bool(_PROCLAIMING.match(phrase.reign)) and not is_placed  # 建元丁丑
        has_owner = any(m.is_vouched_for for sense in mention.senses for m in sense.reigns or ())
        mention.may_be_words = (is_bare or is_a_verb) and not (has_owner or mention.is_doubtful)
        name = clause[-2:] + phrase.owner + phrase.reign
        if phrase.year and (name[-3:] in self._people or name[-4:] in self._people):
            mention.senses.append(Sense(phrase._replace(reign="", owner="")))  # 竇建德 and 四年

    def _add_named(self, mention: Mention, phrase: Phrase, before: str, is_firm: bool) -> None:
        owner = owner_in(before, self._table)
        is_a_word = phrase.owner or mention.start in self._place_ends or len(owner.name) > 1
        is_alone = _STATE_ALONE.search(before) and mention.start not in self._person_ends
        if not (is_a_word or is_alone):
            owner = Owner()  # the last character of another word, as in 改元, is no dynasty
        is_firm = is_firm and (owner.is_whole or bool(phrase.owner))
        reigns = named_reigns(phrase, owner, is_firm, self._table)
        if reigns:
            mention.senses.append(Sense(phrase, reigns, phrase.reign))
        else:
            mention.refusal = "the tables have no such reign for the state that is named"

    def _read_numbered(self, mention: Mention, phrase: Phrase, words: str) -> None:
        """A reign or ruler may stand just outside the span."""
        clause, opens_clause = self._clause_before(mention)
        wider = parse(clause + words, self._table) if clause else None
        owner = owner_in(clause + phrase.owner, self._table)
        if mention.start in self._scope.pauses and not phrase.owner:
            # A model may put a pause between a heading's king and his year: 威烈王。二十三年.
            scope, start = self._scope, mention.start
            named = owner_in(scope.text[max(start - _OWNER_LENGTH, 0) : start], self._table)
            counts = any(ruler.counted_from is not None for ruler in named.rulers)
            if counts and scope.mark_before(start - len(named.name)) in ("。", "\n"):
                owner = named
        is_own = len(phrase.owner) > 1 or (opens_clause and owner.is_whole)
        if wider and wider.reign and wider.year == phrase.year:
            self._add_named(mention, wider._replace(owner=""), wider.owner, opens_clause)
            # 長安 is a reign too, and so are the ends of many names.
            is_own = is_own or (opens_clause and mention.start not in self._name_ends)
            mention.words = (
                wider.reign + mention.words if is_own and not phrase.owner else mention.words
            )
        elif owner.rulers:
            reigns = rulers_years(owner)
            mention.senses.append(Sense(phrase, reigns, owner.name))
            mention.is_doubtful = is_own and not reigns[0].is_vouched_for
        elif len(phrase.owner) > 1 and not (owner.states and not owner.title):
            mention.refusal = "counted by a ruler or reign that the tables lack"
        elif opens_clause and _LORD.fullmatch(clause + phrase.owner):
            mention.refusal = "counted by a ruler or reign that the tables lack"  # 桓公八年

        if not mention.refusal and not (is_own and mention.senses):
            as_duration = self._as_duration(mention, phrase, words)
            if mention.senses and as_duration == -math.inf:
                mention.is_doubtful = True
            else:
                mention.senses.append(Sense(phrase, is_second_best=bool(mention.senses)))
                mention.as_no_date = as_duration

    def _clause_before(self, mention: Mention) -> tuple[str, bool]:
        """The words that lead up to it, and whether they are all that its clause has so far."""
        scope, start = self._scope, mention.start
        if scope.mark_before(start):
            return "", True
        text = scope.punctuated(max(start - _OWNER_LENGTH, 0), start)
        clause = _CLAUSE.findall(text)[0]
        return clause, len(clause) < len(text) or start <= _OWNER_LENGTH

    def _as_duration(self, mention: Mention, phrase: Phrase, words: str) -> float:
        """The cost of taking it for a length of time, as 三年 is in 居三年 but not in 三年，卒."""
        if not _IS_COUNT.fullmatch(words):
            return math.inf
        scope = self._scope
        clause, opens_clause = self._clause_before(mention)
        after = scope.text[mention.end : mention.end + 4]
        if phrase.year == 1 or (phrase.in_zai and phrase.year > 15):
            return -math.inf
        if not clause:
            return -math.inf if _AFTER_DURATION.match(after) and _reads_on(scope, mention) else 4.5
        if _BEFORE_DURATION.search(clause) or _AFTER_DURATION.match(after):
            # Without punctuation, that word may as well end the sentence before.
            return -math.inf if opens_clause or scope.mark_at(mention.end) else 0.0
        if _BEFORE_DATE.search(clause):
            return 4.5
        # Only where clauses are marked can a date be expected to open one.
        if self._is_punctuated(mention):
            return -math.inf
        return 1.0 if scope.pauses else 3.0

    def _is_age_in_life(self, mention: Mention, words: str) -> bool:
        """Whether it is an age such as 年十五 that opens a new stage, and is not that at death."""
        before = self._scope.text[max(mention.start - 12, 0) : mention.start]
        return bool(_AGE.match(words)) and not _BEFORE_DATE_OF_DEATH.search(before)

    def _cue(self, mention: Mention, phrase: Phrase) -> Cue:
        scope = self._scope
        before = scope.punctuated(max(mention.start - 12, 0), mention.start)
        if mention.start > 12 and not scope.mark_before(mention.start - 12):
            before = "…" + before
        if _BEFORE_CITED.search(_CLAUSE.findall(before.rstrip("：:"))[0]) or (
            _AFTER_CITED.match(scope.text, mention.end) and _reads_on(scope, mention)
        ):
            return Cue.CITED
        if _LOOK_BACK.search(before):
            return Cue.LOOK_BACK
        if phrase.part_of_reign and not mention.is_proclaimed:
            clause = self._clause_before(mention)[0]
            is_within_clause = len(clause) > 1 and not _BEFORE_DATE.search(clause)
            if "时" in scope.text[mention.end - 1 : mention.end + 1] or (
                is_within_clause and self._has_clauses(mention)
            ):
                return Cue.CITED
        return Cue.NONE

    def _has_clauses(self, mention: Mention) -> bool:
        """Whether the text or a model marks where the clauses around it end."""
        return bool(self._scope.pauses) or self._is_punctuated(mention)

    def _is_punctuated(self, mention: Mention) -> bool:
        nearby = self._scope.text[max(mention.start - 20, 0) : mention.end + 20]
        return any(mark in nearby for mark in "，、；：")

    def _continues(self, pieces: list[Occurrence], following: Occurrence) -> bool:
        """Whether a span narrows the date that it touches, rather than beginning another."""
        if pieces[-1].end != following.start:
            return False
        if any(
            pieces[-1].given.get(key, 0) != following.given.get(key, 0) for key in ("from", "to")
        ):
            return False
        words = "".join(piece.name for piece in pieces)
        so_far, whole = parse(words, self._table), parse(words + following.name, self._table)
        if so_far is None:  # 唐, and then 貞觀三年
            return whole is not None and bool(
                self._table.states_called(words) or rulers_called(words)
            )
        return whole is not None and whole != so_far and whole.reign == so_far.reign


def _given(date: Occurrence) -> Given | None:
    ends = date.decided("from"), date.decided("to")
    first, last = (iso_day(end) if end else None for end in ends)
    first, last = first or last, last or first
    if not (first and last and first in _HISTORY and last in _HISTORY):
        return None
    parts = min(str(end).lstrip("-").count("-") for end in ends if end)
    days = max(last - first + 1, (LONGEST_YEAR, LONGEST_MONTH, 1)[min(parts, 2)])
    limits = {DAY: 1, MONTH: LONGEST_MONTH, SEASON: 4 * LONGEST_MONTH, YEAR: LONGEST_YEAR}
    precision = next((name for name, limit in limits.items() if days <= limit), ABOUT)
    # One end alone says only that much, and a bare year is not the year after it as well.
    is_open = not all(ends) or (parts == 0 and first != last)
    return Given(first, max(first, last), (ABOUT if all(ends) else YEAR) if is_open else precision)


def _reads_on(scope: Scope, mention: Mention) -> bool:
    return not scope.mark_at(mention.end)
