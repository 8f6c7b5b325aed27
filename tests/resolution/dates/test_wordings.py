import pytest
from marked_text import resolved

from guji_ner.documents.days import iso_year


def keys(text):
    return resolved(text)[-1].spans[-1].extra


@pytest.mark.parametrize(
    ("words", "day"),
    [
        ("宣統三年十二月二十五日", "1912-02-12"),  # the abdication
        ("乾隆二年十月初一日", "1737-11-22"),
        ("康熙陸拾壹年拾壹月拾叁日", "1722-12-20"),
        ("康熙六十一年冬月十三", "1722-12-20"),
        ("崇正十七年三月十九日", "1644-04-25"),
        ("咸豐三年端午", "1853-06-11"),
        ("元豐五年七月既望", "1082-08-18"),
        ("光緒三十四年臘月廿三", "1909-01-14"),
        ("開皇四年五月景子", "0584-06-30"),
        ("漢更始元年二月辛巳", "0023-03-09"),
        ("民國二十六年七月七日", "1937-07-07"),
        ("日本貞觀十一年五月廿六日", "0869-07-13"),  # the Jōgan earthquake
        ("明治三十七年二月十日", "1904-02-10"),
    ],
)
def test_a_day(words, day):
    found = keys(f"<{words}>")
    assert (found["from"], found["to"], found["precision"]) == (day, day, "day")


@pytest.mark.parametrize(
    ("words", "first_day"),
    [
        ("天授二年一月", "0691-02-07"),
        ("天授二年正月", "0690-12-09"),
        ("寶應元年建巳月", "0762-05-03"),
        ("景初元年四月", "0237-04-13"),
        ("景初三年後十二月", "0240-01-12"),
        ("金大定二十九年閏五月", "1189-06-23"),
    ],
)
def test_a_month_that_was_renamed_or_mended(words, first_day):
    assert (keys(f"<{words}>")["from"], keys(f"<{words}>")["precision"]) == (first_day, "month")


@pytest.mark.parametrize(
    ("text", "year"),
    [
        ("<宏光元年>", 1645),
        ("<延佑三年>", 1316),
        ("<永歴五年>", 1651),
        ("<明慶三年>", 658),
        ("<至德二載>", 757),
        ("後<至元五年>", 1339),
        ("始<建國三年>", 11),
        ("<崇禎紀元後再庚申>", 1740),
        ("<崇禎紀元後一百七十七年>", 1804),
        ("[元太宗]<八年>", 1236),
        ("[魯僖公]<二十八年>", -631),
        ("[秦始皇]<二十八年五月>", -218),
        ("<孝文後二年五月>", -161),
        ("{吳}<元年>", 1367),
        ("{日本}<天保二年>", 1831),
        ("<享保五年>，作。<正德三年>，生。<正德五年>", 1715),
        ("{新羅}[眞興王]<十二年>", 551),
        ("{高麗}[顯宗]<九年>", 1018),
        ("{朝鮮}<萬曆二十年>", 1592),
        ("{吳越}<天寶二年>", 909),
        ("遣使伐{高麗}<貞觀十九年>", 645),
        ("[竇建德]起兵<武德三年>戰求救於竇<建德四年二月>", 621),
        ("<開元初>", 713),
        ("<歲乙卯>，入仕。<中統元年>，遷。<明年>", 1261),
        ("[成祖]即位，召還。<明年>", 1403),
        ("<正德十五年>，生。改元<嘉靖>，<二年>", 1523),
    ],
)
def test_a_year(text, year):
    assert iso_year(keys(text).get("from")) == year


@pytest.mark.parametrize(
    "text",
    [
        "{日本}<開元二年>",
        "{安南}<紹治二年>",
        "{渤海}<大興二年>",
        "<景興元年>",
        "<彰聖嘉慶元年>",
        "[齊桓公]<七年>",
        "<開元二十年>，為令。在官<九年>",
        "<開元二十年>，坐事繫獄<三月>",
        "<開元中>，為令。<明年>",
        "<開元二年>，為令。比九年，乞歸。<明年>",
        "<開元二年>，為令。居數年，罷。<明年>",
    ],
)
def test_what_the_tables_or_the_text_cannot_settle_gets_no_date(text):
    assert "from" not in keys(text)


@pytest.mark.parametrize(
    ("text", "precision", "first", "last"),
    [
        ("<嘉靖初>", "about", 1522, 1524),
        ("<大業末>", "about", 616, 617),
        ("<嘉靖間>", "reign", 1522, 1566),
        ("<天寶末>，亂。<明年>", "about", 756, 756),
        ("<嘉靖三年秋>", "season", 1524, 1523),
        ("<嘉靖三年>", "year", 1524, 1524),
    ],
)
def test_precision(text, precision, first, last):
    found = keys(text)
    assert found["precision"] == precision
    assert (iso_year(found["from"]), iso_year(found["to"]) - 1) == (first, last)


def test_a_year_before_the_tables_months_or_with_lunar_words_after_them_is_only_a_year():
    assert [keys("[魯隱公]<元年春王正月>")[key] for key in ("from", "precision")] == [
        "-0721",
        "year",
    ]
    assert keys("<民國十年臘月初八>")["precision"] == "year"
