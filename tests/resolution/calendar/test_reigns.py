from collections import Counter

import pytest
from helpers import write
from marked_text import marked, resolved, values

import guji_ner
from guji_ner import GujiNerError
from guji_ner.documents.derivation import derivation_of
from guji_ner.documents.variants import folded
from guji_ner.resolution.calendar.own_reigns import read_reigns
from guji_ner.resolution.calendar.reigns import reign_table
from guji_ner.resolution.calendar.rulers import rulers, rulers_called

TABLE = "name,state,from,to\n景興,安南,1740,1786\n明道,大越,1042,1044\n龍鳳,韓宋,1355,1366\n"


def test_every_reign_lies_within_its_states_time():
    reigns = reign_table().all
    assert len(reigns) > 1000
    for reign in reigns:
        first, last = reign.state.period
        assert first - 35 <= reign.first_year <= reign.last_year <= last + 15, str(reign)


def test_no_two_rulers_have_one_identity_and_each_is_found_by_it():
    assert Counter(ruler.identity for ruler in rulers()).most_common(1)[0][1] == 1
    assert all(ruler in rulers_called(folded(ruler.identity)) for ruler in rulers())
    for name in "李世民", "唐太宗", "唐太宗文皇帝":
        assert [ruler.identity for ruler in rulers_called(folded(name))] == ["唐太宗"]


@pytest.mark.parametrize(
    ("reign", "cycle"),
    [("建文", "己卯"), ("永樂", "癸未"), ("嘉祐", "丙申"), ("宣光", "辛亥"), ("延昌", "辛巳")],
)
def test_mended_reigns_agree_with_their_cyclical_years(reign, cycle):
    (keys,) = (span.extra for span in resolved(f"<{reign}元年{cycle}>")[0].spans)
    assert keys["reign"] == reign
    assert "disagrees" not in keys["basis"]


def test_own_reigns_are_used_and_recorded_so_that_the_table_is_needed_no_more(tmp_path):
    text = marked("{安南}<景興元年>，即位。<明年>，亂。{大越}[李太宗]<明道元年>，頒刑書。")
    assert values("from", resolved(text), "T") == [None] * 3
    table = write(tmp_path / "reigns.csv", TABLE)
    (once,) = guji_ner.resolve(text, reigns=table)
    assert [day[:4] for day in values("from", [once], "T")] == ["1740", "1741", "1042"]
    assert [name for name, *_ in derivation_of(once).reigns] == ["景興", "明道"]

    table.unlink()
    guji_ner.write([once], tmp_path / "once.jsonl")
    again = guji_ner.resolve(guji_ner.read(tmp_path / "once.jsonl"))
    assert values("from", again) == values("from", [once])
    assert values("from", guji_ner.resolve(again, afresh=True), "T") == [None] * 3


def test_a_state_that_only_the_users_table_has_can_be_named(tmp_path):
    reigns = read_reigns(write(tmp_path / "r.tsv", "年號\t國\t起\t止\n天祐\t大周\t1354\t1357\n"))
    assert values("from", resolved("<大周天祐二年>", reigns=reigns))[0][:4] == "1355"
    assert values("from", resolved("<唐天祐二年>", reigns=reigns))[0][:4] == "0905"


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("景興,1740,1786\n", "needs the headings"),
        ("name,from,to\n景興,庚申,1786\n", r"csv:2: expected a Western year"),
        ("name,from,to\n景興,1740,1786\n昭統,1789,1787\n", "csv:3: 昭統 cannot have lasted"),
        ("name,from,to\n,1740,1786\n", "2 to 6 characters"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, table, message):
    with pytest.raises(GujiNerError, match=message):
        read_reigns(write(tmp_path / "reigns.csv", table))
