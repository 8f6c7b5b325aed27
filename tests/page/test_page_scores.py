"""The score page, in Chromium."""

import json
import random
import re

from helpers import ROOT, columns, with_names, write
from playwright.sync_api import expect

import guji_ner
from guji_ner import Document, Span

# A type's name stands before its code.
TABLE_ROWS = "all => all.map(row => [...row.cells].map(cell => cell.lastChild.textContent))"


def test_gold_stands_above_prediction_and_a_mistake_counts_once(visit, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gold = columns(("蘇軾至蜀", "B-NR E-NR O S-NS"), ("杜甫<i>", "B-NR E-NR O O O"))
    write(tmp_path / "g.txt", gold)
    write(tmp_path / "p.guner", "{蘇軾|NR}{至蜀|NS}\n{杜甫|NR}<i>\n")
    cli("score", "g.txt", "p.guner", "--mistakes", "--output", "page.html")
    user = visit()
    assert "F1 66.67" in user.text("#summary")
    assert user.texts(".differs .row") == ["gold蘇軾至蜀", "predicted蘇軾至蜀"]
    assert user.texts(".wrong") == ["蜀", "至蜀"]
    assert user.text("#status") == "3 names, 3 mentions; 1 mistake"
    assert user.copy_all() == "蘇軾至蜀\n杜甫<i>"
    user.page.get_by_label("Only differences").check()
    expect(user.page.get_by_text("杜甫<i>")).to_be_hidden()
    assert user.texts("#index .name") == ["蜀"]
    assert (
        user.text("#mistakes") == "boundary: 蘇軾至蜀 (gold 蜀 NS, predicted 至蜀 NS) g.txt, line 3"
    )
    user.page.locator("#mistakes button").click()
    assert user.texts(".current") == ["蜀", "至蜀"]


def test_a_spurious_entity_in_tei_is_cited_at_its_own_line(visit, cli, tmp_path):
    gold = ROOT / "examples/books/tei.xml"
    text = map(Document, cli("convert", gold, "--to", "text").out.splitlines())
    guji_ner.write(with_names(text, NR="柳宗元"), tmp_path / "p.jsonl")
    cli("score", gold, tmp_path / "p.jsonl", "--output", tmp_path / "page.html")
    user = visit()
    user.mark("柳宗元").click()
    assert "Result spurious" in user.text("#facts")
    assert user.text("#citation").endswith("tei.xml, page 12, line 2")


def test_a_mistake_is_cited_as_the_report_cites_it_and_a_cell_leads_to_it(
    visit, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "g.txt", columns(("蘇軾至蜀杜甫", "B-NR E-NR O S-NS B-NR E-NR")))
    write(tmp_path / "p.guner", "{蘇軾|NS}{至蜀|NS}{杜甫|NS}\n")
    cli("score", "g.txt", "p.guner", "--mistakes", "--output", "page.html")
    user = visit(viewport={"width": 390, "height": 720})
    reported = json.loads(cli("score", "g.txt", "p.guner", "--mistakes", "--json").out)["mistakes"]
    assert user.texts("#mistakes .ref") == [m["where"].replace(":", ", line ") for m in reported]
    assert user.texts("#table-types tbody th") == ["People NR", "Places NS", "all"]
    expect(user.page.locator("#table-types td").last).to_be_in_viewport(ratio=1)
    user.page.get_by_title("People taken for Places").click()
    assert (user.text("#card-name"), user.text("#counter")) == (
        "蘇軾",
        "1 of 2 · People taken for Places",
    )
    user.button("Next").click()
    assert user.text("#card-name") == "杜甫"


def random_file(path, seed, is_scored):
    generator = random.Random(seed)
    edges = sorted(generator.sample(range(400), 280))
    spans = [
        Span(start, end, generator.choice(["NR", "NR", "NS"]), {"score": generator.random()})
        for start, end in zip(edges[::2], edges[1::2], strict=True)
    ]
    spans = spans if is_scored else [Span(span.start, span.end, span.label) for span in spans]
    guji_ner.write(
        [Document("".join(chr(0x4E00 + n % 150) for n in range(400)), tuple(spans))], path
    )


def test_at_any_threshold_the_tables_are_those_of_the_text_report(
    visit, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(["g1", "p1", "g2", "p2", "t"]):
        random_file(tmp_path / f"{name}.jsonl", seed, is_scored=name.startswith("p"))
    command = "score", "g1.jsonl", "p1.jsonl", "g2.jsonl", "p2.jsonl", "--train", "t.jsonl"
    cli(*command, "--mistakes", "--output", "page.html")
    user = visit()
    for threshold in "0", "0.35", "0.8":
        for name in "p1.jsonl", "p2.jsonl":
            write(tmp_path / name, cli("convert", name, "--threshold", threshold).out)
        lines = [line for line in cli(*command).out.splitlines() if re.match(r"\| [^-]", line)]
        printed = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
        user.slide(threshold)
        assert user.page.locator("#report tr").evaluate_all(TABLE_ROWS) == printed
        mistakes = json.loads(cli(*command, "--mistakes", "--json").out)["mistakes"]
        assert user.text("#mistakes-title") == f"{len(mistakes)} mistakes"
