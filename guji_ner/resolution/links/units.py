"""What kind of place the words around a name say that it is: a 令 heads a county, and a 尹 a 府."""

from ...documents.kinds import PLACE
from ...documents.variants import folded
from ..scope import Occurrence, Scope, pattern
from .lookup import COUNTY, Match, Way, is_county, most_direct

_NO_COUNTY = "-"  # a ward, a tomb or a foreign people, for which a gazetteer has no unit
_FOLLOWING = {
    COUNTY: pattern("縣|令(?!狐)|尉|主簿|丞(?!相)"),
    "府": pattern("府|少?尹"),
    "郡": pattern("郡|太守"),
    "節度": pattern("[等諸]?[軍道]?(?:節度|留後)"),
    folded("軍"): pattern("[等諸]?軍(?:使|$)|[等諸]軍"),
    "道": pattern("[等諸]道|道?(?:觀察|採訪|按察)"),
    "路": pattern("[等諸]路|路?(?:轉運|安撫|經略)"),
    _NO_COUNTY: pattern("[里坊宮殿門寺國蠻]|王子"),
}
_FIEFS = ("fengjun", "fengguo")  # as CBDB calls them
_BURIAL = pattern("[葬卜祔謁]")


def stated_units(scope: Scope) -> dict[Occurrence, str]:
    """For those places of which the text says it, the ending that their full name would have."""
    units: dict[Occurrence, str] = {}
    following = None
    for place in reversed(scope.of_kind(PLACE)):
        after = scope.after(place, 5)
        unit = next((unit for unit, words in _FOLLOWING.items() if words.match(after)), None)
        if place.name.endswith("陵") and _BURIAL.search(scope.before(place, 10)):
            unit = unit or _NO_COUNTY
        # In 永平宣武河陽等軍, the last words are said of all three.
        is_listed = following and scope.text[place.end : following.start] in ("", "、")
        if is_listed and following in units and units[following] not in (COUNTY, _NO_COUNTY):
            unit = unit or units[following]
        if unit:
            units[place] = folded(unit)
        following = place
    return units


def of_unit(matches: list[Match], unit: str | None) -> list[Match]:
    """The rows of that unit. If there is none, those that the name alone may well mean."""
    own = [match for match in matches if unit and _has_unit(match, unit)]
    if own:
        return own
    if unit == _NO_COUNTY:
        matches = [match for match in matches if match.way is not Way.UNIT]
    if unit not in (None, COUNTY):
        matches = [match for match in matches if not is_county(match.entry)]
    return [match for match in matches if not _needs_its_unit(match)]


def likeliest_unit(spot: list[Match]) -> list[Match]:
    """Of rows at one spot, 太原 is the prefecture rather than its county or its garrison."""
    direct = most_direct(spot)
    if all(is_county(match.entry) or match.way is not Way.NAME for match in direct):
        prefectures = [match for match in spot if match.entry.name.endswith(("府", "路"))]
        return prefectures or direct
    return direct


def _has_unit(match: Match, unit: str) -> bool:
    return folded(match.entry.name).endswith(unit) or (unit == COUNTY and is_county(match.entry))


def _needs_its_unit(match: Match) -> bool:
    """A military governor's seat, or a fief that is only a title, has the name of some place."""
    is_a_title = match.entry.unit in _FIEFS or _has_unit(match, folded("節度"))
    return is_a_title and match.way is not Way.NAME
