import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked_text import book, marked, resolved, values, with_keys

from guji_ner.documents.days import iso, iso_day, iso_year


def years(text, **settings):
    return [iso_year(day) for day in values("from", resolved(text, **settings), "T")]


def days(text):
    keys = resolved(text)[-1].spans[-1].extra
    return keys.get("from"), keys.get("to")


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("<康熙六十一年十一月十三日>", "1722-12-20"),  # the Kangxi Emperor's death
        ("<崇禎十七年三月十九日>", "1644-04-25"),  # the fall of Beijing
        ("<崇祯十七年三月丁未>", "1644-04-25"),
        ("<武德九年六月四日>", "0626-07-05"),  # Xuanwu Gate: 2 July in the Julian calendar
        ("<唐高祖武德九年夏六月庚申>", "0626-07-05"),
        ("<景祐三年十二月十九日>", "1037-01-14"),  # Su Shi's birth, in the next Western year
        ("<景祐丙子十二月十有九日>", "1037-01-14"),
        ("<洪武元年正月初四>", "1368-01-31"),
        ("<宣統三年八月十九日>", "1911-10-10"),
        ("<武德九年>，<六月>，<庚申>，<明日>", "0626-07-06"),
        ("<武德九年六月丁巳朔>", "0626-07-02"),
        ("<武德九年五月晦>", "0626-07-01"),
    ],
)
def test_a_day(text, day):
    assert days(text) == (day, day)


def test_a_year_season_month_and_reign_are_ranges():
    assert days("<康熙元年>") == ("1662-02-18", "1663-02-07")
    assert days("<康熙元年正月>") == ("1662-02-18", "1662-03-19")
    assert days("<康熙元年春>") == (days("<康熙元年正月>")[0], days("<康熙元年三月>")[1])
    assert days("<康熙中>") == (days("<康熙元年>")[0], days("<康熙六十一年>")[1])
    after_eighth = iso_day(days("<天監十七年八月>")[1]) + 1
    assert days("<天監十七年閏八月>")[0] == days("<天監十七年閏月>")[0] == iso(after_eighth)


def test_years_before_the_common_era_are_astronomical():
    assert days("<元狩四年五月>")[0].startswith("-0118-")  # 119 BC
    assert years("漢<惠帝二年五月>，<三年五月>") == [-192, -191]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "<開皇三年>，生。<五年>，學。<明年>，仕。<是歲>，卒。",
            [583, 585, 586, 586],
        ),
        ("<開皇><三年>，生。<五年>，卒。", [583, 583, 585]),
        ("<開皇（二）〔三〕年>", [583]),
        ("開皇<三年>，生。", [583]),
        ("<大業中>，生。至<十年>，卒。", [605, 614]),
        ("<開皇三年十一月>，卒。<正月>，葬。", [583, 584]),
        ("<洪武己酉>，生。<丙辰>，學。<甲子春>，卒。", [1369, 1376, 1384]),
        ("<天寶十四載>，亂。<後二年>，平。", [755, 757]),
        ("<開皇三年>春正月<四年>大赦<五年>卒", [583, 584, 585]),
        ("隋紀<開皇九年>如<天監中>故事<十年>班師", [589, 502, 590]),
        ("唐紀<武德九年五月戊子>引<天監三年>故事<六月庚申>誅之", [626, 504, 626]),
        ("<武德九年五月戊子>詔以<來年二月>封禪<六月>罷之", [626, 627, 626]),
        ("唐紀<武德九年六月丁巳>言<大業中>事<庚申>誅之", [626, 605, 626]),
        ("<開皇九年>，詔曰：「<天監三年>之制，可用。」<十年>，行之。", [589, 504, 590]),
        ("<開皇九年>，平陳。初，<天監三年>，有謠。\n<十年>，班師。", [589, 504, 590]),
    ],
)
def test_reign_and_year_are_carried_forward(text, expected):
    assert years(text) == expected


@pytest.mark.parametrize(
    "words",
    [
        "<年十五>，出家",
        "<十五歲>，出家",
        "居<三年>，卒",
        "在位<三年>",
        "<三年>不雨",
        "行<三年>之喪",
        "<十餘年>",
        "<七日>而卒",
        "學之<三年>，成",
        "<三十年>，卒",  # 開皇 had twenty
        "<元年>，卒",
        "<元年>，立。<四年>，卒",
        "<某年五月>，卒",
        "桓公<八年>，雨雪",
        "<年十五>，出家。<明年>，受戒",
        "<至元三年>，卒。<七月>，葬",
    ],
)
def test_ages_durations_and_what_cannot_be_known_get_no_date(words):
    assert years(f"<開皇三年五月>，生。{words}。")[-1] is None


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("<齊建武二年>", 495),
        ("{晉}<建武二年>", 318),
        ("[光武]<建武二年>", 26),
        ("<建武二十年>", 44),
        ("<永明十年>，生。<建武二年>", 495),
        ("[梁武帝]少時，<建武二年>", 495),
        ("<上元二年辛丑>", 761),
        ("<咸亨元年>，生。<上元二年>", 675),
        ("<元和十年>，生。<太和四年>", 830),
        ("<太始元年>，<征和二年>", -90),
        ("<大明洪武二年>", 1369),
        ("<祥符六年>", 1013),
    ],
)
def test_a_shared_reign_name_is_settled(text, year):
    assert years(text)[-1] == year


def test_an_unsettled_reign_has_candidates_until_years_are_given():
    (document,) = resolved("<上元二年>")
    keys = document.spans[0].extra
    assert "from" not in keys
    assert [(c["dynasty"], iso_year(c["from"])) for c in keys["candidates"]] == [
        ("唐", 675),
        ("唐", 761),
    ]
    (again,) = resolved(document, years=(750, 800))
    assert iso_year(again.spans[0].extra["from"]) == 761
    assert "candidates" not in again.spans[0].extra


def test_a_main_dynasty_goes_before_a_regional_one_which_stays_a_candidate():
    keys = resolved("<貞觀三年>")[0].spans[0].extra
    assert (iso_year(keys["from"]), keys["reign"]) == (629, "貞觀")
    assert [candidate["dynasty"] for candidate in keys["candidates"]] == ["唐", "西夏"]
    assert years("<天祐民安二年>，<貞觀三年>")[-1] == 1103


def test_a_rulers_years_need_a_sign_that_he_is_the_one_meant():
    assert years("<文帝四年五月>") == [None]
    assert years("<開皇三年>，<文帝四年五月>") == [583, 584]
    assert years("<漢文帝四年五月>") == [-175]


def test_a_day_that_the_month_lacks_leaves_the_month_with_a_doubt():
    assert days("<武德九年六月庚寅>") == days("<武德九年六月>")
    assert values("basis", resolved("<武德九年六月庚寅>")) == [
        "reign stated; the month has no such day"
    ]


def test_a_heading_ends_the_reign_unless_annals_run_on():
    text = "卷一\n<開皇三年>，生。\n卷二\n<{}>，卒。"
    assert years(book(text.format("九年"))) == [583, None]
    assert years(book(text.format("四年"))) == [583, 584]


def test_the_years_given_can_supply_a_reign_that_a_chapter_never_names():
    text = "<四年春正月乙亥>，破突厥。<五年>，大獵。"
    assert years(text) == [None, None]
    assert years(text, years=(627, 649)) == [630, 631]
    open_ones = values("candidates", resolved(text, years=(618, 649)))[0]
    assert [candidate["reign"] for candidate in open_ones] == ["武德", "貞觀"]


def test_later_dates_follow_from_a_given_one():
    document = with_keys(marked("<建武二年>，生。<四年>，卒。"), 0, from_="0495", to="0495")
    assert values("from", resolved(document))[0] == "0495"
    assert years(document) == [495, 497]


@given(st.integers(1_600_000, 2_500_000))
def test_iso_dates_read_back(day):
    assert iso_day(iso(day)) == day
