import pytest
from marked_text import book, resolved, values

from guji_ner.resolution.people.identifying import resolve_people
from guji_ner.resolution.scope import Scope


def identities(given):
    return values("identity", resolved(given), "NR")


def lives(text):
    scope = Scope(book(text))
    resolve_people(scope)
    return [(each.identity, scope.written[each.start : each.end].strip()) for each in scope.lives]


@pytest.mark.parametrize(
    "text",
    [
        "公姓曾氏，諱[鞏]，字[子固]，南豐人。[子固]好學。",
        "公諱[鞏]，字[子固]，姓曾氏，南豐人。",
        "宋故南豐[曾公]墓誌銘。公諱[鞏]，字[子固]。",
        "中書舍人[曾公]墓誌銘\n公諱鞏，字[子固]，南豐人。\n[曾公]卒。",
        "[曾子固]墓誌銘\n君南豐曾氏，諱[鞏]，字[子固]。\n銘曰：善。",
        "[曾子固]墓誌銘\n南豐曾氏有子[鞏]，字[子固]，好學。\n銘曰：善。",
        "[曾隱君]墓誌銘\n君諱[鞏]，字[子固]。",
        "[曾文定公]神道碑\n公諱[鞏]，字[子固]。",
        "[曾君子固]墓誌銘\n予友[子固]，名[鞏]，字[子固]。",
        "曾君諱[鞏]字[子固]南豐人",
    ],
)
def test_an_epitaph_gives_its_subject_his_full_name(text):
    assert set(identities(book(text))) == {"曾鞏"}


@pytest.mark.parametrize(
    ("text", "relatives"),
    [
        ("祖[致堯]，父[易占]。", ["曾致堯", "曾易占"]),
        ("子[綰]、[綜]。[綰]字[公權]。", ["曾綰", "曾綜", "曾綰", "曾綰"]),
        ("[王安石]與其弟[安國]來。", ["王安石", "王安國"]),
        ("娶晁氏，父[宗恪]。", ["宗恪"]),
        ("太子[頊]即位。", ["頊"]),
        ("弟子[師道]從之。", ["師道"]),
    ],
)
def test_relatives_have_the_surname_that_kinship_implies(text, relatives):
    assert identities(f"[曾鞏]，字子固，南豐人。{text}")[1:] == relatives


def test_a_womans_sons_do_not_take_her_surname():
    text = "[孫夫人]墓誌銘\n夫人姓孫氏，諱[淑]。父[冕]。子[琦]。\n銘曰：善。"
    assert identities(book(text)) == ["孫淑", "孫淑", "孫冕", "琦"]


def test_a_life_runs_to_the_next_or_to_the_historians_appraisal():
    first, second = "范雍，字伯純，河南人。子宗傑。", "宗傑，字英甫，以蔭補官。"
    text = f"{first}\n{second}\n論曰：皆良吏也。"
    assert lives(text) == [("范雍", first), ("范宗傑", second)]


def test_a_list_of_sons_ends_with_its_line():
    assert identities(book("[沈傳師]子[詢]\n[柳璨]河東人也")) == ["沈傳師", "沈詢", "柳璨"]


def test_an_empress_is_known_by_her_surname_and_name():
    assert identities("[文明王皇后]諱[元姬]，東海人也。父[肅]。") == ["王元姬", "王元姬", "王肅"]
