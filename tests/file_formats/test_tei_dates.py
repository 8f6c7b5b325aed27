import pytest

from guji_ner.formats.tei.dates import days_of


@pytest.mark.parametrize(
    ("attributes", "first", "last"),
    [
        ("when=-0056", "-0055", "-0055"),
        ("when=-0001-03-04", "0000-03-04", "0000-03-04"),
        ("when-iso=-0056", "-0056", "-0056"),
        ("notBefore=-0140 notAfter-iso=-0086", "-0139", "-0086"),
        ("when=1062-10", "1062-10", "1062-10"),
        ("when=1062Z", "1062", "1062"),
        ("when=1062-05:00", "1062", "1062"),
        ("when=1096-09-24T07:25:00+08:00", "1096-09-24", "1096-09-24"),
        ("from=+0383-02-18", "0383-02-18", None),
        ("when-iso=10960924T0725", "1096-09-24", "1096-09-24"),
        ("when-iso=+01096-09", "1096-09", "1096-09"),
        ("when-iso=1096-060", "1096-02-29", "1096-02-29"),
        ("when-iso=1999-W01-1T20,70-05", "1999-01-04", "1999-01-04"),
        ("when-iso=1999W01", "1999-01-04", "1999-01-10"),
        ("when-iso=13", "1300", "1399"),
        ("when-iso=1301/1400", "1301", "1400"),
        ("when-iso=1080-02-01/15", "1080-02-01", "1080-02-15"),
        ("when-iso=1080-02-01/03-15", "1080-02-01", "1080-03-15"),
        ("when-iso=1080-02-01T08:00/12:00", "1080-02-01", "1080-02-01"),
        ("when-iso=1080-02-01/P1M", "1080-02-01", "1080-02-29"),
        ("when-iso=-0001/P3Y", "-0001", "0001-12-31"),
        ("when-iso=P10D/1080-03-05", "1080-02-25", "1080-03-05"),
        ("when-iso=P2Y/1081", "1080-01-01", "1081"),
        ("from=1080-12-25 dur=P2W", "1080-12-25", "1081-01-07"),
        ("when=--08", None, None),
        ("when=--06-12", None, None),
        ("when=---01", None, None),
        ("when=14:12:38", None, None),
        ("when-iso=P1Y", None, None),
        ("when=--08 notBefore=1080", "1080", None),
    ],
)
def test_each_form_that_the_guidelines_allow(attributes, first, last, caplog):
    days = days_of(dict(each.split("=") for each in attributes.split()))
    assert (days.get("from"), days.get("to"), caplog.text) == (first, last, "")


@pytest.mark.parametrize("value", ["1080-13", "1081-02-29", "元豐三年", "1081-366", "1080/P1X"])
def test_what_is_no_date_is_reported(value, caplog):
    assert days_of({"when-iso": value}) == {}
    assert f'when-iso="{value}" is no date' in caplog.text
