"""The titles and names by which texts call rulers."""

from functools import cache, lru_cache

from ...documents.variants import folded
from ..calendar.rulers import Ruler, rulers, rulers_called
from ..calendar.states import MAIN, states_called
from ..scope import pattern

_TITLE = pattern("[祖宗帝后主]$")
LORD = pattern("[王公侯君]$")
_FULL_STYLE = pattern("(?P<short>.{0,2}?.[祖宗]).{1,20}皇帝$")
_RESPECTFUL = pattern("^[大皇聖我有]")


@lru_cache(maxsize=1 << 14)
def bearers(name: str) -> tuple[Ruler, ...]:
    """The rulers whom a folded name may mean, and who are known by title."""
    style = _FULL_STYLE.match(name)
    forms = [name, style["short"] if style else ""]
    forms += [rest for form in forms if opens_with_state(rest := _RESPECTFUL.sub("", form))]
    found = next(filter(None, map(rulers_called, forms)), ())
    if not found and name[1:] == "祖":  # 漢祖
        called = {*rulers_called(name[0] + "高祖"), *rulers_called(name[0] + "太祖")}
        return tuple(ruler for ruler in founders() if ruler in called and ruler.state.kind == MAIN)
    return tuple(each for each in found if each.identity not in each.names or reads_as_title(name))


def is_title(name: str) -> bool:
    """Whether a folded name is some ruler's title, and so hardly anybody's 字 or given name."""
    return reads_as_title(name) and bool(bearers(name))


@cache
def other_names(ruler: Ruler) -> str:
    """What else a reader may look for, as the key `aliases` lists it."""
    titles = (ruler.state.called[0] + title for title in ruler.titles)
    return "、".join(name for name in (*ruler.names, *titles) if name != ruler.identity)


def reads_as_title(name: str) -> bool:
    return bool(_TITLE.search(name) or LORD.search(name)) and not any(
        name in map(folded, ruler.names) for ruler in rulers_called(name)
    )


@lru_cache(maxsize=1 << 14)
def opens_with_state(name: str) -> bool:
    """明太祖 does, and so does 大明太祖, but 明帝 and 元宗 do not."""
    if any(name in map(folded, ruler.titles) for ruler in rulers_called(name)):
        return False
    if name.endswith("皇帝") and len(name) == 3:
        return False
    forms = name, _RESPECTFUL.sub("", name)
    return any(states_called(form[:length]) for form in forms for length in (1, 2, 3))


def is_usual_title(name: str, ruler: Ruler) -> bool:
    return bool(ruler.titles) and name.replace("皇帝", "帝").endswith(folded(ruler.titles[0]))


def is_identity(name: str, ruler: Ruler) -> bool:
    return _RESPECTFUL.sub("", name).replace("皇帝", "帝") == folded(ruler.identity)


@cache
def founders() -> tuple[Ruler, ...]:
    return tuple({ruler.state: ruler for ruler in reversed(rulers())}.values())
