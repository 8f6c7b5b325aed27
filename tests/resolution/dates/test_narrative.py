import random
from dataclasses import replace
from itertools import product

import pytest
from marked_text import marked, resolved, values, with_keys

from guji_ner.documents.days import iso, iso_year
from guji_ner.documents.hand_edits import with_hand_edits
from guji_ner.documents.marks import REJECTED, Verdict
from guji_ner.resolution.calendar.months import day_in_cycle, months_of
from guji_ner.resolution.dates.best_path import best_choices

NUMBERS = "正 二 三 四 五 六 七 八 九 十 十一 十二".split()


def years(text):
    return [iso_year(day) for day in values("from", resolved(text), "T")]


def annals(year, opening):
    """A year of annals with two days in each month, and those days."""
    text, days = "", []
    for month in months_of(year, 3):
        name = f"{opening}{'閏' * month.leap}{NUMBERS[month.number - 1]}月"
        for day, head in (month.first_day + month.number % 4, name), (month.last_day - 2, ""):
            place = day_in_cycle(day)
            pair = "甲乙丙丁戊己庚辛壬癸"[place % 10] + "子丑寅卯辰巳午未申酉戌亥"[place % 12]
            text += f"<{head}{pair}>有事"
            days.append(iso(day))
        opening = ""
    return text, days


def test_cyclical_days_date_a_chapter_that_never_names_its_reign():
    (first, days), (second, more) = annals(1041 + 3, "四年"), annals(1045, "五年")
    assert values("from", resolved(first + second)) == days + more
    assert years("<四年正月甲子>有事<丙寅>有事") == [None, None]


def test_a_look_back_in_annals_moves_nothing():
    text, days = annals(1044, "慶曆四年")
    entries = text.split("有事")
    entries[5] += "詔<開寶末>亂<明年>復"
    found = values("from", resolved("有事".join(entries)))
    assert found[:6] + found[8:] == days


def test_a_span_that_joins_a_length_of_time_to_the_next_day_is_that_day():
    text, days = annals(1044, "慶曆四年")
    entries = text.split("有事")
    entries[15] = entries[15].replace("<", "免租<二年")
    assert values("from", resolved("有事".join(entries))) == days


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<嘉靖十年>，上疏，引<洪武二十六年>定制。<十二年>，卒。", [1531, 1393, 1533]),
        ("<大中五年>，遷。初，<長慶四年>登第。<八年>，卒。", [851, 824, 854]),
        ("<大中五年>，遷。先是，<長慶二年>登第，<明年>授官。", [851, 822, 823]),
        ("<會昌二年>，卒。遺言云<貞元三年>是吾生。<明年>，葬。", [842, 787, 843]),
        ("<元和十年>，貶。<明年>，召。又<明年>，卒。", [815, 816, 817]),
        ("<淳化四年>，知州。至道初，遷。<二年>，卒。", [993, 996]),
    ],
)
def test_the_order_of_a_life_settles_its_years(text, expected):
    assert years(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<貞觀三年>，詔<建義>已來交兵之處，各立一寺。<四年>，成。", [629, None, 630]),
        ("<至大四年>，言當得真才以登<治平>。<明年>，致仕。", [1311, None, 1312]),
        ("<永平九年>，詔舉墨綬。是歲<大有年>。<十年>，南巡。", [66, None, 67]),
        ("<大業十三年>，竇建德稱王，<建元丁丑>。<明年>，稱夏王。", [617, None, 618]),
        ("<中統元年>，<建元中統>。詔曰：<建元>表歲。<二年>，立省。", [1260, None, None, 1261]),
        # The same names are dates near their own time, or with a word that makes them so.
        ("<元豐三年>，言<治平>以來之弊。", [1080, 1064]),
        ("<至大四年>，言<治平中>之弊。", [1311, 1064]),
        ("<至大四年>，言宋英宗<治平>之政。", [1311, 1064]),
        ("<治平>之政。", [1064]),
    ],
)
def test_a_bare_reign_name_from_another_age_is_taken_for_plain_words(text, expected):
    assert years(text) == expected


@pytest.mark.parametrize(("words", "is_plain"), [("建元", True), ("建元中", False)])
def test_jianyuan_is_no_verb_before_a_part_of_its_reign(words, is_plain):
    _, basis = values("basis", resolved(f"<至大四年>，言<{words}>之事。"), "T")
    assert ("plain words" in basis) == is_plain


def test_a_new_life_does_not_go_on_in_the_last_ones_reign():
    text = (
        "[王甲]，字[子先]，{杭州}人。<嘉靖八年>進士。\n[李乙]，字[仲和]，{蘇州}人。<十四年>進士。"
    )
    assert years(text) == [1529, None]


def test_paths_that_are_nearly_as_good_give_candidates_all_along():
    found = values("candidates", resolved("<上元元年>，生。<明年>，卒。"))
    assert [[iso_year(each["from"]) for each in listed] for listed in found] == [
        [674, 760],
        [675, 761],
    ]
    assert years("<上元元年>，生。<明年>，卒。<儀鳳二年>，葬。") == [674, 675, 677]


def test_later_dates_follow_from_a_decision():
    document = marked("<洪武四年>，伐蜀。<五年>，出塞。<明年>，還。<十五年>，卒。")
    decided = with_keys(document, 1, from_="1380-02-15", to="1381-02-02")
    assert years(decided) == [1371, 1380, 1381, 1382]
    assert values("precision", resolved(decided)) == ["year"] * 4


def test_a_cleared_date_stays_none_and_nothing_is_counted_across_it():
    (document,) = resolved("<洪武四年>，伐蜀。<五年>，出塞。<明年>，還。<十五年>，卒。")
    cleared = with_hand_edits([with_keys(document, 1, from_=None, to=None)])
    assert years(cleared) == [1371, None, None, 1382]


def test_earlier_dates_follow_from_a_decision_too():
    document = marked("<上元元年>，生。<明年>，卒。")
    assert years(with_keys(document, 1, from_="0761", to="0761")) == [760, 761]


def test_a_date_that_a_person_has_rejected_is_not_read_from_the_text():
    document = marked("<開皇三年>，生。大業二年，學。<五年>，卒。")
    assert years(document) == [583, 609]
    assert years(replace(document, verdicts=(Verdict(7, 11, REJECTED),))) == [583, 585]


def test_a_day_that_was_tagged_as_a_person_is_dated():
    (document,) = resolved("<開皇四年五月癸酉>契丹請降[景子]以馮昱為總管")
    assert (document.spans[1].first_day, document.spans[1].identity) == ("0584-06-30", None)


@pytest.mark.parametrize("seed", range(5))
def test_the_slack_of_each_choice_is_that_of_the_best_whole_path_through_it(seed):
    draw = random.Random(seed)
    costs = {key: draw.random() for key in product(range(4), range(3), range(3))}

    def total(path):
        return sum(costs[at, a, b] for at, (a, b) in enumerate(zip((0, *path), path, strict=False)))

    def steps(at, state):
        return [(costs[at, state, after], after, after) for after in range(3)]

    paths = list(product(range(3), repeat=4))
    best = min(map(total, paths))
    for at, choices in enumerate(best_choices(range(4), {0: 0.0}, steps, lambda _: False)):
        for label in range(3):
            slack = min(total(path) for path in paths if path[at] == label) - best
            assert min(c.slack for c in choices if c.label == label) == pytest.approx(slack)
