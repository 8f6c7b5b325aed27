from dataclasses import replace

import pytest
from marked_text import book, marked, resolved, values, with_keys

from guji_ner.documents.marks import Pause


def identities(given):
    return values("identity", resolved(given), "NR")


@pytest.mark.parametrize(
    ("text", "identity"),
    [
        ("[李諤]字[士恢]，趙郡人也。[諤]好學，[士恢]之名遂顯。", "李諤"),
        ("[李諤]，字士恢，趙郡人也。時人稱[李士恢]。", "李諤"),
        ("[李諤]字士恢趙郡人也好學解屬文[士恢]仕齊", "李諤"),
        ("[司馬相如]者，蜀人也。[相如]既學，[司馬相如]乃歸。", "司馬相如"),
        ("[蘇軾]，字[子瞻]，號[東坡居士]。[東坡]謫黃州，[蘇公]之文行於世。", "蘇軾"),
        ("[太祖]，姓耶律氏，諱[億]，字[阿保機]。[耶律阿保機]即位。", "遼太祖"),
        ("[釋道安]，姓衛氏。[道安法師]至，[安]曰善。[安公]既卒。", "釋道安"),
        ("[弗若多羅]，此云[功德華]。[多羅]少出家。", "弗若多羅"),
        ("[釋希遷]，姓陳氏。[遷]卒，勅謚[無際大師]。", "釋希遷"),
        ("[雲居簡]傳\n[道簡]，范陽人也。[簡]曰善。", "道簡"),
        ("[顏師古]注之。[顏氏]曰：非也。", "顏師古"),
        ("[枚乘]，淮陰人。[枚乗]上書，[乗]去。", "枚乘"),
        ("[蘇軾]至。[苏轼]去。[轼]還。", "蘇軾"),
        ("[釋慧寬]至，[惠寬]去。", "釋慧寬"),
        ("[光鄴]事唐。[翟光鄴]卒。", "翟光鄴"),
        ("[拜李諤]為御史，[李諤]上書，[諤]卒。", "李諤"),
        ("[唐太宗]即位，[太宗]崩。", "唐太宗"),
    ],
)
def test_the_forms_of_one_name_are_joined(text, identity):
    assert set(identities(text)) == {identity}


@pytest.mark.parametrize(
    "text",
    [
        "[王安石]至，[王安]去。",
        "[長孫平]至，[孫平]去。",
        "[康法朗]至，[釋法朗]去。",
        "[釋法慧]至，[竺法慧]去。",
        "[李諤]娶[李氏]。",
        "[周勃]讀[周公]之書。",
        "封[隴西公]。後封[隴西王]。",
        "封[隴西王]。後封[隴西公]。",
        "[高祖皇后]李氏。[高祖]起兵。",
        "[文帝]崩，[文帝太子]立。",
        "[張安]問於[安公]。",
        "[蘇軾]與[蘇轍]同行。",
        "[李諤]，趙郡人也。父諱[文]。",
        "[德宗]賜謚曰[大覺]。",
        "{梁}[太祖]崩。{周}[太祖]立。",
        "[李諤]卒。" + "天下無事。" * 1000 + "[諤]至。",
    ],
)
def test_what_the_text_does_not_make_plain_is_not_joined(text):
    first, second = identities(text)
    assert first != second


def test_a_short_name_goes_to_its_latest_bearer():
    gap = "天下無事，百姓安樂。" * 5
    text = f"[蘇建]至，[建]戰。{gap}[王建]至，[建]走。"
    assert identities(text) == ["蘇建", "蘇建", "王建", "王建"]


def test_a_short_name_between_two_bearers_has_candidates():
    last = resolved("[蘇建]與[王建]戰，[建]走。")[0].spans[-1].extra
    assert "identity" not in last
    assert last["candidates"] == [{"identity": "王建"}, {"identity": "蘇建"}]


def test_each_join_says_why():
    assert values("basis", resolved("[李諤]字[士恢]。[諤]好學。")) == [
        "as written",
        "stated (字) for 李諤",
        "given name of 李諤",
    ]


def test_a_heading_ends_short_names_but_not_full_ones():
    text = "卷一\n[李諤]，趙郡人也。\n[諤]上書。\n卷二\n[諤]來。\n見[李諤]。"
    assert identities(book(text.removesuffix("\n見[李諤]。"))) == ["李諤", "李諤", "諤"]
    assert identities(book(text))[-1] == "李諤"


def test_records_stand_alone_unless_they_are_lines_of_one_file():
    lines = "[李諤]，趙郡人也。\n[諤]上書。"
    assert identities(book(lines, "book.jsonl")) == ["李諤", "諤"]
    assert identities(book(lines, "book.txt")) == ["李諤", "李諤"]
    assert values("identity", resolved(book(lines, "book.jsonl"), scope="file")) == ["李諤"] * 2
    tagged = [marked(line, source="all.jsonl", extra={"file": "a.txt"}) for line in lines.split()]
    assert identities(tagged) == ["李諤", "李諤"]


def test_two_biographies_under_one_name_are_two_people():
    text = "卷一\n[釋僧明]，姓陳，吳人也。\n[明]卒。\n卷二\n[釋僧明]，姓姜，蜀人也。\n[明]卒。"
    assert identities(book(text)) == ["釋僧明", "釋僧明", "釋僧明 (2)", "釋僧明 (2)"]


def test_a_title_is_settled_by_the_year_at_its_place():
    text = "卷一\n<麟德元年>，追尊[太宗]。\n卷二\n<{}>，祭[太宗]。"
    assert identities(book(text.format("麟德二年"))) == ["唐太宗", "唐太宗"]
    assert identities(book(text.format("淳化四年"))) == ["唐太宗", "宋太宗"]


def test_a_given_identity_spreads_and_divides():
    document = with_keys(marked("[李諤]至。[諤]去。"), 0, identity="Li E")
    assert identities(document) == ["Li E", "Li E"]
    namesakes = with_keys(with_keys(marked("[李諤]見[李諤]。"), 0, id="A1"), 1, id="A2")
    assert identities(namesakes) == ["李諤", "李諤 (2)"]
    strangers = with_keys(with_keys(marked("[蘇軾]即[老坡]。"), 0, id="A1"), 1, id="A1")
    assert identities(strangers) == ["蘇軾", "蘇軾"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[張華]至。[陸機]自號[雲間]。", ["張華", "陸機", "陸機"]),
        ("公諱[藻]，字[文伯]。又有江君，諱[革]，字[文伯]。", ["藻", "藻", "江革", "江革"]),
        ("[陳瓘]，字[瑩中]，沙縣人，封延國公。[陳延公]上書，[延公]罷。", ["陳瓘"] * 4),
        ("[韓琦]，字[稚圭]，安陽人，諡忠獻。[韓忠獻]在相位。", ["韓琦"] * 3),
        ("[李栖]上書，後改名[棲筠]。[李棲筠]入朝。", ["李棲筠"] * 3),
        ("賜皇弟[匡美]名[光美]。以[光美]為尹。", ["匡美"] * 3),
        ("[匡美]至，後改名[光美]。以[光美]為尹。", ["光美"] * 3),
        ("[周敦頤]，字[茂叔]，道州人。天下稱[濂溪先生]。", ["周敦頤"] * 3),
        ("[劉惠]為將。封邵國公[慧]為王。", ["劉惠", "慧"]),
        ("[張乾]為將，[張幹]為相，[張干]為令。[幹]卒。", ["張乾", "張幹", "張干", "張幹"]),
    ],
)
def test_further_names_go_to_their_bearers_alone(text, expected):
    assert identities(text) == expected


def test_no_name_is_given_across_the_end_of_a_sentence():
    text = "[薛仁貴]絳州人也以勇力自稱[李勣]在軍中聞而召之"
    assert identities(text) == ["薛仁貴", "李勣"]
    paused = replace(marked(text.replace("在軍中", "")), pauses=(Pause(12, "。"), Pause(14, "，")))
    assert identities(paused) == ["薛仁貴", "李勣"]


def test_namesakes_lifetimes_apart_are_two_people():
    text = "<開元九年>，[張謂]為太守。<成化二年>，[張謂]知華亭縣。[謂]卒。"
    assert identities(text) == ["張謂", "張謂 (2)", "張謂 (2)"]


def test_someone_who_is_recalled_centuries_later_is_no_namesake():
    text = "<開元九年>，[張謂]為太守。<成化二年>，立[張謂]祠，又讀[張謂]之詩。"
    assert identities(text) == ["張謂"] * 3
