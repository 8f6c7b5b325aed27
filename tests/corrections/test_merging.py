"""The rules of merging. tests/page runs the same table of cases in a browser."""

import json
from itertools import permutations
from pathlib import Path

import pytest
from corrected_text import shown
from helpers import write

import guji_ner
from guji_ner import Document, GujiNerError, Span
from guji_ner.documents.running_text import fingerprint

TABLE = json.loads(Path(__file__).with_name("cases.json").read_text("utf-8"))
CASES = {case["name"]: case for case in TABLE["cases"]}
FOUND = Document(TABLE["text"], tuple(Span(*span, {"score": 0.9}) for span in TABLE["found"]))


def saved(case, folder):
    paths = []
    for number, decisions in enumerate(case["files"]):
        texts = [{"file": "a.txt", "fingerprint": fingerprint([FOUND]), "decisions": decisions}]
        content = {"format": "guji-ner corrections", "format_version": 2, "texts": texts}
        paths.append(write(folder / f"{number}.json", json.dumps(content)))
    return paths


def result(documents):
    people = (f"={span.identity}" if span.identity else "" for span in documents[0].spans)
    return " ".join(map("".join, zip(shown(documents).split(), people, strict=True)))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_files_merge_alike_in_every_order(case, tmp_path):
    for paths in permutations(saved(case, tmp_path)):
        if case["result"] is None:
            with pytest.raises(GujiNerError, match=r"conflict(.|\n)*0\.json"):
                guji_ner.correct(FOUND, *paths)
        else:
            assert result(guji_ner.correct(FOUND, *paths)) == case["result"]


@pytest.mark.parametrize("suffix", ["jsonl", "xml"])
@pytest.mark.parametrize(
    "name", [n for n, c in CASES.items() if c["result"] and len(c["files"]) < 3]
)
def test_files_may_as_well_be_applied_one_by_one(name, suffix, tmp_path):
    for paths in permutations(saved(CASES[name], tmp_path)):
        documents = [FOUND]
        for path in paths:
            guji_ner.write(guji_ner.correct(documents, path), tmp_path / f"a.{suffix}", None, True)
            documents = guji_ner.read(tmp_path / f"a.{suffix}")
        assert result(documents) == CASES[name]["result"]


def test_a_conflict_names_both_sides_and_only_the_user_settles_it(cli, tmp_path):
    first, second = saved(CASES["a type and a deletion are a conflict"], tmp_path)
    tagged, output = tmp_path / "tagged.jsonl", tmp_path / "out.jsonl"
    guji_ner.write([FOUND], tagged)
    said = cli("correct", tagged, first, second, "--output", output, status=1).err
    assert f"line 1: 雁門 is NR in {first}, but 雁門 is no entity in {second}" in said
    assert not output.exists()

    cli("correct", tagged, first, second, "--prefer", first, "--output", output)
    assert "雁門/NR!" in shown(guji_ner.read(output))
    # The losing file may be given again, since the result remembers that it lost.
    assert "雁門/NR!" in shown(guji_ner.correct(guji_ner.read(output), second))
    assert "雁門" not in shown(guji_ner.correct(FOUND, first, second, prefer=[second, first]))
    assert "none of the files" in cli("correct", tagged, first, "--prefer", second, status=1).err
