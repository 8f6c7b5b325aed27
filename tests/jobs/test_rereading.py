"""The second reading of `tag --resolve`, with a model that only just refuses a bare 軾."""

import json

import pytest
from helpers import write
from marked_text import book

from guji_ner.resolution.people.expected_names import expected_names


def expected(text):
    lines = book(text)
    found = zip(lines, expected_names(lines), strict=True)
    return [[line.text[start:end] for start, end in extents] for line, extents in found]


def test_names_are_expected_from_their_introduction_on():
    assert expected("諤諤之臣。\n[李諤]字士恢。\n士恢至，谔去。") == [
        [],
        ["李諤", "諤", "士恢"],
        ["士恢", "谔"],
    ]
    assert expected("[釋道安]至。\n道安卒。")[1] == ["道安", "安"]


def test_the_subject_of_a_life_is_expected_though_the_tagger_has_missed_him():
    assert expected("公姓曾氏，諱鞏，字子固。\n鞏好學。") == [["鞏"], ["鞏"]]


def test_a_name_that_a_pedigree_repeats_is_expected_twice():
    assert expected("烈生[禎禎]生忠。") == [["禎", "禎"]]


@pytest.mark.parametrize(
    "text",
    [
        "[李諤]卒。\n列傳第二\n諤至。",
        "[李諤]卒。" + "天下無事。" * 1000 + "\n諤至。",
        "[太子]卒。\n太子至。",
    ],
)
def test_nobody_is_expected_after_a_heading_far_away_or_without_a_full_name(text):
    assert expected(text)[-1] == []


@pytest.fixture(scope="module")
def model(rigged, tmp_path_factory):
    """Sure of 蘇軾, by its first character. Alone, 軾 is a little likelier to be no name."""
    ner = rigged({"蘇": "B"}, types=("NR", "NS"))
    ner.model.classifier.bias.data[ner.model.config.tag_ids["B-NS"]] = -30
    embeddings = ner.model.get_input_embeddings().weight.data
    shi = ner.tokenizer.encode("軾")[1]
    embeddings[shi] = 0
    for tag, weight in ("O", 1.0), ("S-NR", 0.98), ("E-NR", 0.9):
        embeddings[shi, ner.model.config.tag_ids[tag]] = weight
    folder = tmp_path_factory.mktemp("rigged")
    ner.save_pretrained(folder)
    return folder


@pytest.fixture
def tagged(cli, model, tmp_path):
    def run(content, *flags, name="a.txt"):
        output = cli("tag", write(tmp_path / name, content), "--model", model, *flags).out
        records = map(json.loads, output.splitlines())
        return [[r["text"][s["start"] : s["end"]] for s in r["spans"]] for r in records]

    return run


def test_a_bare_name_is_found_once_its_bearer_is_introduced(tagged):
    text = "軾至。\n蘇軾至。\n上書。 言事， 軾至。\n"
    assert tagged(text) == [[], ["蘇軾"], []]
    assert tagged(text, "--resolve") == [[], ["蘇軾"], ["軾"]]


def test_the_second_reading_repeats_no_message(cli, model, tmp_path):
    body = "<p>蘇軾至<placeName>黃州</placeName>。</p><p>軾去。</p>"
    tei = f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'
    result = cli(
        "tag", write(tmp_path / "a.xml", tei), "--model", model, "--resolve", "--to", "jsonl"
    )
    assert [span["word"] for span in json.loads(result.out)["spans"]] == ["蘇軾", "黃州", "軾"]
    assert result.err.count("its own markup are kept") == 1


def test_records_are_read_together_only_on_request(tagged):
    records = '{"text": "蘇軾至。"}\n{"text": "軾至。"}\n'
    assert tagged(records, "--resolve", name="a.jsonl") == [["蘇軾"], []]
    assert tagged(records, "--resolve", "--scope", "file", name="a.jsonl") == [["蘇軾"], ["軾"]]


@pytest.mark.parametrize(
    ("flag", "listed", "names"),
    [
        ("--forbid-names", "軾", []),
        ("--force-names", "軾至 NS", ["軾至"]),
        ("--force-names", "上書 NS", ["軾", "上書"]),
        ("--names", "/上./ DEED", ["軾", "上書"]),
    ],
)
def test_the_users_lists_hold_in_the_second_reading(tagged, tmp_path, flag, listed, names):
    flags = flag, write(tmp_path / "names.txt", listed), "--resolve"
    assert tagged("蘇軾。\n軾至，上書。\n", *flags)[1] == names


@pytest.mark.parametrize(
    "flags", [("--entity-types", "NS"), ("--threshold", 0.99), ("--decoding", "unconstrained")]
)
def test_the_options_of_tagging_hold_too(tagged, flags):
    assert tagged("蘇軾。\n軾至。\n", "--resolve", *flags)[1] == []


def test_what_a_person_has_marked_or_rejected_stays(tagged):
    paragraphs = "<p>蘇軾。</p><p><placeName>軾至</placeName>，<lb/>軾上書。</p>"
    tei = f"<TEI><text><body>{paragraphs}</body></text></TEI>"
    assert tagged(tei, "--resolve", name="a.xml") == [["蘇軾", "軾至", "軾"]]

    verdicts = {"format_version": 1, "rejected": [[3, 4]]}
    record = json.dumps({"text": "蘇軾。軾至，軾上書。", "verdicts": verdicts})
    assert tagged(record, "--resolve", name="a.jsonl") == [["蘇軾", "軾"]]
