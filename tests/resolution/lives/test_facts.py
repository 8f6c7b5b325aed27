import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marked_text import book, marked, resolved

from guji_ner.documents.marks import Pause
from guji_ner.resolution.lives import patterns

OPENING = "[張守真]，字[元素]，{青州}{益都}人。"
EPITAPH = "(太常博士)[孫君]墓誌銘\n君諱[敏行]，字[時中]，{越州}{山陰}人。"


def facts(text, *kinds):
    documents = resolved(book(text) if isinstance(text, str) else text)
    return [fact for each in documents for fact in each.facts if not kinds or fact.kind in kinds]


def said(text, *kinds):
    return [
        " ".join(filter(None, (fact.person, fact.keys.get("relation"), str(fact.value))))
        for fact in facts(text, *kinds)
    ]


def posts(text):
    return [fact.value for fact in facts(OPENING + text, "office") if fact.person == "張守真"]


def as_printed(text, with_pauses):
    """Without punctuation, and perhaps with it as a model's pauses."""
    bare = marked(re.sub("[，。、：]", "", text))
    plain = marked(text).text
    marks = enumerate(re.finditer("[，。、：]", plain))
    pauses = tuple(Pause(mark.start() - number, mark[0]) for number, mark in marks)
    return [replace(bare, pauses=pauses if with_pauses else (), source="book.txt")]


LIFE = (
    f"{OPENING}父[文禮]，(大理寺丞)。[守真]<咸平三年>舉進士，授{{華州}}(推官)。"
    "<景德二年>，遷(著作佐郎)、知{臨海縣}。<天禧四年>卒，年五十有六。贈(工部侍郎)。"
)
FACTS_OF_LIFE = [
    *("張守真 元素", "張守真 青州益都", "張守真 father 張文禮", "張文禮 大理寺丞", "張守真 進士"),
    *("張守真 華州推官", "張守真 著作佐郎", "張守真 知臨海縣", "張守真 卒", "張守真 56"),
    *("張守真 年五十有六", "張守真 工部侍郎"),
]


def test_a_life_gives_the_same_facts_with_marks_with_pauses_and_with_neither():
    assert said(LIFE) == FACTS_OF_LIFE
    assert said(as_printed(LIFE, with_pauses=True)) == FACTS_OF_LIFE
    assert said(as_printed(LIFE, with_pauses=False), "office") == said(LIFE, "office")


def test_a_fact_lies_on_the_words_that_say_it():
    (document,) = resolved(book(LIFE))
    words = [document.text[fact.start : fact.end] for fact in document.facts]
    assert words[:4] == ["元素", "青州益都", "文禮", "大理寺丞"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("遷(殿中丞)，出為{杭州}(刺史)。", ["殿中丞", "杭州刺史"]),
        ("歷{華}、{同}二州(刺史)。", ["華同二州刺史"]),
        ("知{濠州}，徙{襄州}。", ["知濠州", "知襄州"]),
        ("釋褐(司空)(參軍)，(通判){永州}。", ["司空參軍", "通判永州"]),
        ("以父任為{襄縣}(主簿)。", ["襄縣主簿"]),
        ("[太宗]召見，除[守真](左司諫)。", ["左司諫"]),
        ("[王旦]鎮{河中}，辟為(掌書記)。", ["掌書記"]),
        ("代[王旦]為(侍中)。", ["侍中"]),
        ("拜(司空)，(侍中)如故。", ["司空"]),
        ("以(戶部侍郎)致仕。", ["戶部侍郎"]),
        ("遷(主簿)(御史)[王旦]劾之。", ["主簿"]),
        ("時[王旦]為(宰相)。", []),
        ("為(御史)所劾。", []),
        ("帝欲以為(宰相)。", []),
        ("上曰：「此人可拜(御史大夫)。」", []),
        ("除(祕書丞)，不就。", []),
        ("卒，贈(太尉)。", []),
        ("卒，年六十。子[景先]，官至(殿中丞)。", []),
        ("授(主簿)。贈(太尉)。尋授(大都督)。", ["主簿"]),
        ("授(主簿)。通字[平東]，尋授(大都督)。", ["主簿"]),
        ("[吳充]以論事，出知{高郵}。", []),
        ("以(資政殿學士)、知{河陽}。", ["資政殿學士", "知河陽"]),
        ("授(主簿)。" + "天下無事。" * 70 + "[徐邈]勤學，[邈]少貧，[邈]善文。遷(侍郎)。", ["主簿"]),
        ("父卒，遷(主簿)。", ["主簿"]),
        ("卒，年六十。子某嗣，官至(殿中丞)。", []),
    ],
)
def test_the_posts_of_a_subject(text, expected):
    assert posts(text) == expected


def test_a_post_has_its_verb_place_and_manner():
    found = facts(OPENING + "拜{河南}(尹)，兼(御史中丞)，權知{開封府}。", "office")
    keys = [[fact.keys.get(key) for key in ("verb", "place", "manner")] for fact in found]
    assert keys == [["拜", "河南", None], ["拜", None, "concurrent"], ["拜", "開封府", "acting"]]


def test_a_declined_or_posthumous_post_is_an_honour():
    text = OPENING + "除(祕書丞)，不就。卒，贈(太尉)，封(魏國公)，諡文正。"
    assert said(text, "honour") == ["張守真 祕書丞", "張守真 太尉"]
    assert said(text, "title") == ["張守真 魏國公", "張守真 文正"]


def test_only_the_first_post_after_a_date_takes_it():
    text = OPENING + "<景德二年>，拜(司空)，加(侍中)，尋遷(太尉)。<天禧四年>，拜(太保)。"
    first, added, later, last = (fact.keys for fact in facts(text, "office"))
    assert first["from"][:4] == added["from"][:4] == "1005"
    assert first["precision"] == "year"
    assert "from" not in later
    assert (later["not_before"], later["not_after"]) == (first["from"], last["to"])


def test_dates_do_not_cross_from_one_life_into_the_next():
    text = f"{OPENING}<景德二年>卒。\n[李文正]，字[公明]，{{汴州}}人。拜(司空)。"
    assert facts(text, "office")[0].keys == {"verb": "拜"}


@pytest.mark.parametrize("death", ["<咸平三年三月>卒", "<咸平三年十二月二十五日>卒"])
def test_a_birth_is_counted_back_from_the_lunar_year_of_the_death(death):
    (born,) = facts(f"{OPENING}{death}，年五十六。", "born")
    assert (born.keys["from"], born.keys["from_age"]) == ("0945", True)


@pytest.mark.parametrize(
    "text",
    [
        "父卒，廬於墓。",
        "士卒，多死。",
        "[王旦]薨，帝哭之。",
        "卒不能用。",
        "未幾卒。服除，遷(主簿)。",
    ],
)
def test_the_deaths_of_others_are_not_the_subjects(text):
    assert [fact for fact in facts(OPENING + text, "died") if fact.person == "張守真"] == []


def test_a_brother_named_in_passing_does_not_take_the_death():
    text = (
        OPENING
        + "拜(上柱國)。弟[智]，亦貴。後以疾免職，歸於京師，杜門不出，居數月而病篤。卒，時年五十。"
    )
    assert said(text, "died", "age") == ["張守真 卒", "張守真 50"]


def test_a_death_takes_the_date_after_it_rather_than_that_of_the_birth():
    born, died = facts(EPITAPH + "君生於<咸平三年>卒於<治平四年>。", "born", "died")
    assert (born.keys["from"][:4], died.keys["from"][:4]) == ("1000", "1067")


def test_a_wifes_death_is_not_her_husbands():
    assert said(EPITAPH + "夫人少君十歲，以<嘉祐二年五月>卒。", "died") == []


def test_annals_name_each_holder():
    text = (
        "<開皇元年二月甲子>，以(上柱國)[高熲]為(尚書左僕射)、(大將軍)[虞慶則]為(內史監)。"
        "<丁卯>，以[長孫覽]、[元景山]並為(行軍元帥)。<乙亥>，貶(中書舍人)[崔祐甫]為{河南}(少尹)。"
        "改(御史)為(司憲)。"
    )
    found = facts(text, "office")
    assert said(text, "office") == [
        *(
            "高熲 尚書左僕射",
            "虞慶則 內史監",
            "長孫覽 行軍元帥",
            "元景山 行軍元帥",
            "崔祐甫 河南少尹",
        )
    ]
    assert [fact.keys["from"][5:] for fact in found] == ["03-06"] * 2 + ["03-09"] * 2 + ["03-17"]


def test_a_day_that_the_model_missed_does_not_leave_the_last_in_force():
    (fact,) = facts("<開皇元年二月甲子>，大赦。丁卯，以[趙煚]為(尚書右僕射)。", "office")
    assert "from" not in fact.keys
    assert fact.keys["not_before"] == "0581-03-06"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "曾祖諱[昭]，祖諱[亮]，贈(太保)。考諱[德明]，妣[李氏]。",
            ["great-grandfather 孫昭", "grandfather 孫亮", "father 孫德明", "mother 李氏"],
        ),
        ("曾祖諱[昭祖]諱[亮]。", ["great-grandfather 孫昭", "grandfather 孫亮"]),
        ("諱[昭]，君之曾祖也。", ["great-grandfather 孫昭"]),
        ("考諱[德明]，贈(太保)。夫人{清河}[崔氏]。", ["father 孫德明", "wife 崔氏"]),
        ("子男三人：曰[遠]，(主簿)；曰[近]，曰[達]。", ["son 孫遠", "son 孫近", "son 孫達"]),
        ("女二人，長適(太常博士)[胡宗愈]，次未嫁。", ["son-in-law 胡宗愈"]),
        (
            "[烈]生[禎]，[禎]生[忠]，[忠]生君。",
            ["great-grandfather 孫烈", "grandfather 孫禎", "father 孫忠"],
        ),
        ("娶[王氏]，(郎中)[宋卿]之女。", ["wife 王氏"]),
        ("祖諱某，考諱某。", []),
        ("初娶(隴西縣君)。[李氏]。", ["wife 李氏"]),
        ("三男子[蘩蘊]皆有文學。", []),
    ],
)
def test_the_kin_in_an_epitaph(text, expected):
    assert said(EPITAPH + text, "kin") == [f"孫敏行 {each}" for each in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{唐}(宰相)[文瓘]之曾孫也。", ["張守真 great-grandfather 張文瓘"]),
        ("弟子[僧義]傳其學。", []),
        ("與弟[守正]俱知名。", ["張守真 brother 張守正"]),
        ("卒，年六十。子[景先]、[景文]。", ["張守真 son 張景先", "張守真 son 張景文"]),
        ("卒，年六十。子[景先]嗣。[景先]子[遠]。", ["張守真 son 張景先", "張景先 son 張遠"]),
        ("[李繼遷]遣其子[德明]入貢。", ["李繼遷 son 李德明"]),
    ],
)
def test_the_kin_in_a_biography(text, expected):
    assert said(OPENING + text, "kin") == expected


def test_a_fathers_career_is_his_own():
    text = OPENING + "父[文禮]，仕{周}，拜(樞密使)。出為{鄧州}(刺史)，卒。[守真]少孤，授(主簿)。"
    assert said(text, "office", "died") == [
        *("張文禮 樞密使", "張文禮 鄧州刺史", "張文禮 卒", "張守真 主簿")
    ]


def test_every_pattern_compiles_and_is_used():
    folder = Path(patterns.__file__).parent
    code = "".join(file.read_text("utf-8") for file in folder.glob("*.py"))
    table = "".join(patterns.sources().values())
    for name in patterns.sources():
        assert patterns.rule(name)
        assert f'"{name}"' in code or re.search(f"@{name}(?![a-z_])", table), name


PIECES = [
    *("[張守真]", "[守真]", "[文]", "(刺史)", "(魏國公)", "{青州}", "<景德二年>", "[王氏]", "\n"),
    *"，。、：「」字人父祖子弟諱為以遷知兼卒贈封生娶適曰之也年六十並葬於公 zéＰ3",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(["", OPENING, EPITAPH]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_facts_of_one_kind_never_overlap_and_come_out_the_same_again(opening, pieces):
    documents = resolved(book(opening + "".join(pieces)))
    for document in documents:
        taken = [(f.kind, at) for f in document.facts for at in range(f.start, f.end)]
        assert len(taken) == len(set(taken))
        assert all(0 <= f.start < f.end <= len(document.text) for f in document.facts)
    assert resolved(documents) == documents
