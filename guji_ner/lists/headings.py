"""What the columns of an authority list mean, by the headings that we and the databases use."""

import re
import unicodedata
from dataclasses import dataclass

from ..characters import wording
from ..documents.keys import DECIDED, FOUND_KEYS, PLACE_KEYS, RESOLVED_KEYS, SEAL
from ..documents.kinds import PERSON, PLACE
from ..documents.variants import folded
from .sheets import ROWS_ABOVE_HEADINGS, Row

LIST = "list"  # the key of a span that names the list which its id is from

NAME_HEADINGS = "c_name_chn namechn name_ft name_ch name 姓名 人名 地名 名稱 名"
# Best first: ours, then those of CBDB, CHGIS and GeoNames, and Chinese ones.
_HEADINGS = {
    "name": NAME_HEADINGS,
    "type": "type entity_group 類型",
    "id": "id c_personid personid c_addr_id sys_id geonameid authorityid 規範碼 編號",
    "from": "from c_birthyear yearbirth c_firstyear beg_yr 生年 始年 起始年",
    "to": "to c_deathyear yeardeath c_lastyear end_yr 卒年 終年 結束年",
    "latitude": "latitude lat y_coord y_coor 緯度",
    "longitude": "longitude lon long lng x_coord x_coor 經度",
}
_ALIASES = "aliases alias c_alt_name_chn c_alt_names alt_names alternatenames 別名 異名 又名 字號"
# These are read, and also pass through under their own heading.
_FURTHER_NAMES = "字 號 別號 name_ft name_ch"
_UNITS = "c_admin_type type_ch type_py type 類型"
_OF_ONE_KIND = {
    PERSON: "c_personid personid c_birthyear 姓名 人名 生年 卒年",
    PLACE: "c_addr_id sys_id geonameid 地名",
}
# A list's column may not take the place of a key that already means something on a span.
_RESERVED = frozenset(("start", "end", "label", *FOUND_KEYS, "aliases", LIST, DECIDED, SEAL)).union(
    PLACE_KEYS, RESOLVED_KEYS
)
_REMARK = re.compile(r"\(.*\)$|[*:]$")


@dataclass(frozen=True)
class Headings:
    """The place in a row of each thing that is read."""

    row: int
    columns: dict[str, int]
    aliases: list[int]
    further_names: list[int]
    unit: int | None
    """The column that says whether a place is a county, a prefecture or the like."""
    kind: str | None
    """PERSON or PLACE, if the headings show that all rows are of one kind."""
    passed_keys: dict[int, str]
    """The key under which each further column reaches a span."""


def has_names(row: Row) -> bool:
    return bool(_places(NAME_HEADINGS, _normalised(row)))


def find_headings(rows: list[Row]) -> Headings | None:
    """The row with the most known headings, since a title above it may be 人名 too."""
    top = (_read(n, row) for n, row in enumerate(rows[:ROWS_ABOVE_HEADINGS]) if has_names(row))
    return max(top, key=lambda each: len(each.columns) + len(each.aliases), default=None)


def _read(number: int, row: Row) -> Headings:
    headings = _normalised(row)
    found = {column: _places(synonyms, headings) for column, synonyms in _HEADINGS.items()}
    columns = {column: places[0] for column, places in found.items() if places}
    aliases = _places(_ALIASES, headings)
    kinds = [kind for kind, signs in _OF_ONE_KIND.items() if _places(signs, headings)]

    # A row's years are no dates of the span's own.
    keys = {columns[column]: f"list_{column}" for column in ("from", "to") if column in columns}
    for at, heading in enumerate(map(str.strip, row)):
        if heading and at not in (*columns.values(), *aliases):
            keys[at] = f"list_{heading}" if heading.lower() in _RESERVED else heading
    return Headings(
        row=number,
        columns=columns,
        aliases=aliases,
        further_names=[at for at in _places(_FURTHER_NAMES, headings) if at != columns["name"]],
        unit=next(iter(_places(_UNITS, headings)), None),
        kind=kinds[0] if kinds else None,
        passed_keys=dict(sorted(keys.items())),
    )


def _normalised(row: Row) -> list[str]:
    """Without case, script, spaces, underscores, or a remark such as （必填）."""
    plain = (wording(unicodedata.normalize("NFKC", heading[:100])).lower() for heading in row)
    return [folded(_REMARK.sub("", heading).replace("_", "")) for heading in plain]


def _places(synonyms: str, headings: list[str]) -> list[int]:
    wanted = folded(synonyms).replace("_", "").split()
    return [at for each in wanted for at, heading in enumerate(headings) if heading == each]
