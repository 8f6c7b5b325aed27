"""The scripts that label training text for the bundled model."""

import gzip
import json
import os
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bundle.scripted.__main__ import main
from bundle.scripted.completion import complete
from bundle.scripted.dates import find_dates
from bundle.scripted.medical_mining import Book, with_mined_names
from bundle.scripted.medical_terms import MAYBE_ACUPOINT, listed_terms
from bundle.scripted.medicine import MedicalLabeller
from bundle.scripted.offices import find_offices
from bundle.scripted.titles import find_titles, label_titles
from guji_ner import Document, Span, read

LISTED = listed_terms()
find_terms = MedicalLabeller(LISTED).find_terms


def shown(text, spans):
    return " ".join(f"{text[span.start : span.end]}/{span.label}" for span in spans)


@pytest.mark.parametrize(
    ("find", "text", "expected"),
    [
        (find_dates, "貞觀三年春正月甲子，築城。", "貞觀三年春正月甲子/T"),
        (find_dates, "贞观三年春正月甲子，筑城。", "贞观三年春正月甲子/T"),
        (find_dates, "開元中,有客至;明年秋,乃去。", "開元中/T 明年秋/T"),
        (find_dates, "三年不雨，民思太平。", "三年/? 太平/?"),
        (find_offices, "遷御史大夫，兼檢校吏部尚書。", "御史大夫/NO 檢校吏部尚書/NO"),
        (find_offices, "拜破浪將軍，後刺史來迎。", "破浪將軍/NO 刺史/NO"),
        (find_offices, "司馬氏辟之，為左司馬。", "司馬/? 左司馬/NO"),
        (find_titles, "少讀《漢書》，不好《老子》。", "漢書/NB 老子/NB"),
        (find_terms, "伤寒头痛，脉浮而紧，宜麻黄汤。", "伤寒/ZD 头痛/ZS 脉浮而紧/ZS 麻黄汤/ZF"),
        (find_terms, "脾胃虚弱，加炒山药、生姜汁。", "脾胃虚弱/ZZ 炒山药/ZP 生姜汁/ZP"),
        (find_terms, "枸杞子芩", "枸杞/ZP 子芩/ZP"),
        (find_terms, "与加减二陈汤，薄荷汤送下。", "加减二陈汤/ZF 薄荷汤/?"),
        (find_terms, "加参、术，客遂归。", "参/ZP 术/ZP"),
        (find_terms, "宜四物，其人逍遥。", "四物/ZF 逍遥/?"),
        (find_terms, "灸三里三七壮，又肺腧。", "三里/ZA 肺腧/ZA"),
        (find_terms, "去城三里。", ""),
        (find_terms, "青雾苔（二两）", "青雾苔/?"),
        (find_terms, "见《温病条辨》，丸如绿豆大。", ""),
    ],
)
def test_a_labeller_finds_its_spans(find, text, expected):
    assert shown(text, find(text)) == expected


@given(st.lists(st.sampled_from([*sorted(LISTED)[::9], *"炒汁汤用、，（《》痈穴", "（二两"])))
def test_medical_spans_are_in_order_and_of_the_six_types(pieces):
    text = "".join(pieces)
    spans = tuple(find_terms(text))
    assert Document(text, spans).checked().spans == spans
    assert {span.label for span in spans} <= {"ZD", "ZZ", "ZF", "ZP", "ZS", "ZA", "?"}


def test_marks_by_people_decide_a_doubtful_date():
    text = "永安之亂"
    assert shown(text, find_dates(text)) == "永安/?"
    assert shown(text, find_dates(text, [Span(0, 2, "ERA")])) == "永安/T"
    assert find_dates(text, [Span(0, 2, "NS")]) == []


def test_most_titles_lose_their_brackets_and_keep_their_spans():
    labelled = list(label_titles([Document("讀《詩》及《漢書》。")] * 100))
    assert {shown(each.text, each.spans) for each in labelled} == {"詩/NB 漢書/NB"}
    assert 50 < sum(each.text == "讀詩及漢書。" for each in labelled) < 70


@pytest.mark.parametrize(
    ("marked", "skipped", "text", "expected"),
    [
        (4, 1, "至樂浪。", "樂浪/NS"),
        (3, 1, "至樂浪。", "樂浪/?"),
        (4, 4, "至樂浪。", "樂浪/?"),
        (4, 1, "至樂浪郡。", "樂浪/?"),
        (4, 1, "至樂浪", "樂浪/?"),
        (4, 100, "至樂浪。", ""),
    ],
)
def test_a_skipped_mention_goes_by_how_often_it_is_marked(marked, skipped, text, expected):
    known = Document("元封，伐樂浪。", (Span(0, 2, "ERA"), Span(4, 6, "NG")))
    first, *_, last = complete([known] * marked + [Document(text)] * skipped)
    assert shown(first.text, first.spans) == "樂浪/NS"
    assert shown(text, last.spans) == expected


def test_names_are_mined_from_their_places():
    herbal = Book("materia medica", [("青雾苔", "味甘，无毒。"), ("山草部", "味苦者多。")])
    recipes = [
        ("听松饮方", "\n石上霜（二两） 人参白芷（一两）" * 3),
        ("治咳汤", "宜望月散。" * 5),
        ("蟠石疽", ""),
    ]
    books = [
        herbal,
        herbal,
        Book("other", recipes),
        Book("acupuncture", [("", "松门二穴，在肘。")]),
    ]
    assert dict(with_mined_names(LISTED, books).items() - LISTED.items()) == {
        "青雾苔": "ZP",
        "石上霜": "ZP",
        "听松饮": "ZF",
        "望月散": "ZF",
        "蟠石疽": "?",  # only one book has it
        "松门": MAYBE_ACUPOINT,
    }


def save(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return str(path)


@pytest.mark.parametrize(
    ("labeller", "expected"),
    [
        ("dates", "明年/T"),
        ("offices", "太守/NO"),
        ("titles", "本草/NB"),
        ("medicine", "人参/ZP"),
        ("completion", "张三/NR 张三/?"),
    ],
)
def test_the_command_labels_a_file(tmp_path, labeller, expected):
    record = {
        "id": 7,
        "text": "张三归。明年，太守读《本草》，遗张三人参。",
        "spans": [{"start": 0, "end": 2, "label": "NR"}],
    }
    output = tmp_path / "out.jsonl.gz"
    main([labeller, save(tmp_path / "in.jsonl", record), "--output", str(output)])
    [document] = read(output)
    assert shown(document.text, document.spans) == expected
    assert document.extra == {"id": 7}


def test_the_command_mines_sections(tmp_path):
    texts = save(tmp_path / "in.jsonl", {"text": "听松饮主之。"})
    sections = save(tmp_path / "sections.jsonl", {"heading": "听松饮", "text": "治不寐。"})
    main(["medicine", texts, "--sections", sections, "--output", str(tmp_path / "out.jsonl")])
    assert read(tmp_path / "out.jsonl")[0].spans == (Span(0, 3, "ZF"),)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("medicine in.jsonl --sections in.jsonl", 'in.jsonl:1: expected a string under "heading"'),
        ("medicine in.jsonl --sections odd.jsonl", "\"kind\" is 'poems'"),
        ("medicine in.jsonl --sections empty.jsonl", "has no sections"),
        ("dates in.jsonl --sections odd.jsonl", "only the medicine labeller"),
        ("completion in.jsonl", 'expected a list under "spans"'),
        ("dates in.jsonl --output in.jsonl --overwrite", "is an input"),
    ],
)
def test_the_command_names_what_is_wrong(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "in.jsonl", {"text": "明年"})
    save(tmp_path / "odd.jsonl", {"heading": "春", "text": "花", "kind": "poems"})
    save(tmp_path / "empty.jsonl")
    with pytest.raises(SystemExit, match="2"):
        main(["--output", "out.jsonl", *arguments.split()])
    assert message in capsys.readouterr().err


def corpus(name):
    """Its texts and spans, in the order of the file, which `read` would sort."""
    if "GUJI_NER_DATA" not in os.environ:
        pytest.skip("GUJI_NER_DATA does not name the data folder")
    with gzip.open(Path(os.environ["GUJI_NER_DATA"]) / f"corpora/{name}.jsonl.gz") as lines:
        records = map(json.loads, lines)
        return [(each["text"], [Span(**span) for span in each["spans"]]) for each in records]


def agreement(name, stored, found):
    """The strict F1 of the sure spans. Those of each label are printed, for the README."""
    stored, found = (
        {(row, span) for row, spans in enumerate(side) for span in spans}
        for side in (stored, found)
    )

    def f1(labels):
        chosen = [item for item in [*stored, *found] if item[1].label in labels]
        return round(200 * (len(chosen) - len(set(chosen))) / len(chosen), 1)

    labels = {span.label for _, span in stored}
    print(name, f1(labels - {"?"}), {label: f1({label}) for label in sorted(labels)})
    return f1(labels - {"?"})


@pytest.mark.parametrize(
    ("name", "find", "least"),
    [
        ("dates", find_dates, 99),
        ("offices", find_offices, 99),
        ("titles", find_titles, 99),
        ("medicine", find_terms, 93),
    ],
)
def test_a_labeller_agrees_with_its_corpus(name, find, least):
    records = corpus(name)
    if name == "titles":
        records = [(text, spans) for text, spans in records if "《" in text]
    if name == "medicine":
        records = records[:-2000]  # which are histories, left unlabelled as counter-examples
    random.Random(0).shuffle(records)
    stored, found, size = [], [], 0
    while size < 100_000:
        text, spans = records[len(stored)]
        stored.append(spans)
        found.append(find(text))
        size += len(text)
    assert agreement(name, stored, found) > least


def test_completion_agrees_with_the_corpus():
    records = corpus("nikh")
    while all(span.label == "?" for span in records[-1][1]):
        records.pop()  # medical counter-examples
    originals, stored = [], []
    for text, spans in records:
        # Completed spans follow NIKH's own, so they start at the first ? or step backwards.
        own = []
        for span in spans:
            if span.label == "?" or (own and span.start < own[-1].end):
                break
            own.append(span)
        originals.append(Document(text, tuple(own)))
        stored.append(spans[len(own) :])
    pairs = zip(complete(originals), originals, strict=True)
    found = [set(completed.spans) - set(original.spans) for completed, original in pairs]
    assert agreement("completion", stored, found) > 98
