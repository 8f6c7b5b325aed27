import pytest
from marked_text import book, resolved, values


def identities(given):
    return values("identity", resolved(given), "NR")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<貞觀二年>，[太宗]幸洛陽。<淳化二年>，[太宗]親試進士。", ["唐太宗", "宋太宗"]),
        ("[漢武帝]好兵。<咸寧二年>，[武帝]立太廟。", ["漢武帝", "晉武帝"]),
        ("[漢高祖]入關。<武德二年>，[高祖]幸華陰。", ["漢高祖", "唐高祖"]),
        ("<武德二年>，或引[漢高祖]為比。[高祖]不悅。", ["漢高祖", "唐高祖"]),
        ("<熙寧二年>，論[唐太宗]之治。[太宗]能納諫。", ["唐太宗", "唐太宗"]),
        ("[梁武帝]捨身。[陳武帝]崩，[文帝]即位。", ["梁武帝", "陳武帝", "陳文帝"]),
        ("<永平二年>，[顯宗]幸辟雍，[明帝]親講。", ["漢明帝", "漢明帝"]),
        ("<武德三年>，破[劉武周][太宗]還。", ["劉武周", "唐太宗"]),
        ("<武德三年>，克復汾晉[高祖]大悅。", ["唐高祖"]),
        ("<武德三年>，[李世民]破敵。[世民]還，是為[太宗文皇帝]。", ["唐太宗"] * 3),
        ("<嘉靖二年>，[李治]知縣事。", ["李治"]),
        ("<會昌二年>，讀[許敬宗]傳。[敬宗]修史。", ["許敬宗", "許敬宗"]),
        ("<武德元年>，追尊皇祖為[景皇帝]，廟號[太祖]。", ["景皇帝", "景皇帝"]),
        ("<咸寧二年>，論[漢祖]之功。", ["漢高祖"]),
        ("[成祖]入京師。", ["明成祖"]),
        ("[太宗]崩。", ["太宗"]),
    ],
)
def test_a_title_means_the_ruler_whom_its_place_shows(text, expected):
    assert identities(text) == expected


def test_a_history_keeps_bare_titles_for_its_own_dynasty():
    assert identities(book("隋書卷四十\n<大象二年>，[高祖]為丞相。")) == ["隋文帝"]
    assert identities(book("周書卷四十\n<大象二年>，思[高祖]之恩。")) == ["周武帝"]


def test_a_forebear_is_no_emperor():
    text = "公姓柳氏，諱[鎮]。[高祖][楷]，<武德二年>為刺史。"
    assert identities(text) == ["柳鎮", "高祖", "柳楷"]


def test_a_ruler_has_his_other_names_as_aliases():
    (aliases,) = values("aliases", resolved("<貞觀二年>，[太宗]幸洛陽。"), "NR")
    assert "李世民" in aliases.split("、")


def test_without_dates_a_title_stays_with_the_ruler_who_was_named_by_it():
    text = "從[梁太祖]破晉兵於{魏}。" + "天下無事。" * 150 + "[太祖]大喜。"
    assert identities(text) == ["後梁太祖", "後梁太祖"]


def test_the_users_years_outweigh_a_ruler_who_was_named_long_before():
    text = "或引[漢高祖]為比。" + "天下無事。" * 150 + "[高祖]不悅。"
    found = values("identity", resolved(text, years=(618, 626)), "NR")
    assert found == ["漢高祖", "唐高祖"]
