"""The second head: where its pauses may stand, and what becomes of it in models made from one."""

import io
import json
from dataclasses import replace

import pytest
import torch
from helpers import NAMES, ROOT, SAMPLE, write

import guji_ner
from guji_ner import Document, GujiNerError, RobertaForBMESTagging, Span
from guji_ner.documents.marks import Pause
from guji_ner.documents.passages import passages
from guji_ner.documents.punctuation import text_with_pauses
from guji_ner.hub.tokenizer import save_tokenizer
from guji_ner.training.rehearsal import drop_pauses_if_worse

LEARNT = ROOT / "tests" / "formats" / "4"
BARE, MARKED = "元豐三年蘇軾謫黃州苏轼至長安見杜甫", "元豐三年，蘇軾謫黃州。苏轼至長安，見杜甫。"
QUICK = {"num_train_epochs": 1, "learning_rate": 1e-5, "dev_fraction": 0}


@pytest.fixture(scope="module")
def eager(rigged):
    """It would put a comma after every character."""
    ner = rigged(NAMES, pause_marks="，。")
    ner.model.pause_classifier.bias.data[1] = 9
    return ner


def test_no_pause_is_inside_an_entity_and_the_last_ends_a_sentence(eager):
    assert guji_ner.punctuate("召司馬相如至 長安\n", eager) == "召，司馬相如，至， 長安。\n"


@pytest.mark.parametrize("text", ["召司馬相如，至長安", "召相如至長安。", "召相如, 至長安", ""])
def test_punctuated_text_gets_none(eager, text):
    assert guji_ner.punctuate([text], eager) == [text]


def test_a_stray_mark_or_a_number_does_not_count_as_punctuation(eager):
    assert guji_ner.punctuate("至1.2至", eager).startswith("至，")
    (document,) = guji_ner.tag("至" * 150 + "。至至，至", eager)
    assert [pause.end for pause in document.pauses] == list(range(1, 150))


def test_pauses_keep_their_places_across_windows_and_divisions(rigged):
    ner = rigged(NAMES, pause_marks="，。")
    ner.model.pause_classifier.weight.data[2, "OBMES".index("S")] = 9  # a stop after 齊 and 楚
    ner.model.pause_classifier.bias.data[0] = 5
    text = "至長安至齊至𠀀 至邯鄲楚" * 200
    wanted = [Pause(at + 1, "。") for at, character in enumerate(text) if character in "齊楚"]
    assert list(guji_ner.tag(text, ner)[0].pauses) == wanted


def test_a_decided_or_listed_entity_has_no_pause_inside(eager, cli, tmp_path):
    decided = Document("至太子丹至", (Span(1, 4, "NR", {"decided": True}),))
    assert text_with_pauses(guji_ner.tag([decided], eager)[0]) == "至，太子丹，至。"
    listed = write(tmp_path / "list.txt", "/州苏/ ODD\n")
    output = cli("tag", "--model", LEARNT, "--text", BARE, "--force-names", listed).out
    assert 9 not in dict(json.loads(output)["pauses"])
    assert dict(json.loads(output)["pauses"])[4] == "，"


def test_parts_of_a_passage_join_up():
    passage = replace(Document("甲乙丙丁"), pauses=(Pause(1, "，"), Pause(2, "。"), Pause(4, "！")))
    parts = [text_with_pauses(passage, *edges) for edges in ((-5, 2), (2, 3), (3, 99))]
    assert parts == ["甲，乙。", "丙", "丁！"]


def test_the_command_reads_text_files_editions_and_standard_input(cli, tmp_path, monkeypatch):
    assert cli("punctuate", "--model", LEARNT, "--text", BARE).out == f"{MARKED}\n"
    source = f"# -*- mode: mandoku-view -*-\n<pb:KR1_WYG_001-1a>¶\n{BARE[:6]}¶\n{BARE[6:]}¶\n"
    write(tmp_path / "in" / "edition.txt", source)
    write(tmp_path / "in" / "plain.txt", f"{BARE}\n\n蘇軾，杜甫。\n")
    cli("punctuate", "--model", LEARNT, tmp_path / "in", "--output", tmp_path / "out")
    assert (tmp_path / "out" / "plain.txt").read_text("utf-8") == f"{MARKED}\n\n蘇軾，杜甫。\n"
    assert (tmp_path / "out" / "edition.txt").read_text("utf-8") == f"{MARKED}\n"
    (edition,) = guji_ner.tag(guji_ner.read(tmp_path / "in" / "edition.txt"), LEARNT)
    assert edition.text == source
    assert list(map(text_with_pauses, passages([edition]))) == [MARKED]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(BARE.encode())))
    assert cli("punctuate", "--model", LEARNT, "-").out == f"{MARKED}\n"


def test_a_model_without_the_head_says_so_and_leaves_earlier_pauses(cli, ner, trained):
    assert (
        "no head for pauses" in cli("punctuate", "--model", trained, "--text", "甲", status=1).err
    )
    with pytest.raises(GujiNerError, match="no head for pauses"):
        guji_ner.punctuate(BARE, ner)
    assert guji_ner.tag(BARE, ner)[0].pauses == ()
    assert guji_ner.tag(guji_ner.tag(BARE, LEARNT), ner)[0].pauses[0] == (4, "，")


@pytest.mark.parametrize("how", ["backbone", "adapt"])
def test_training_keeps_the_head(how, tmp_path):
    record = {"text": "蘇軾謫黃州", "spans": [{"start": 3, "end": 5, "label": "NEW"}]}
    corpus = [SAMPLE, write(tmp_path / "new.jsonl", json.dumps(record))]
    guji_ner.train(corpus, tmp_path / "model", **{how: LEARNT}, **QUICK)
    assert guji_ner.punctuate(BARE, tmp_path / "model") == MARKED
    assert "guji-ner punctuate" in (tmp_path / "model" / "README.md").read_text("utf-8")


def test_a_head_that_is_spoilt_or_cut_off_is_dropped_aloud(caplog, tmp_path):
    ner = guji_ner.load(LEARNT)
    drop_pauses_if_worse(ner.model, before=0.85, after=0.6)
    assert "from 85 to 60" in caplog.text
    ner.model.save_pretrained(tmp_path)
    save_tokenizer(ner.tokenizer, tmp_path)
    assert guji_ner.tag(BARE, tmp_path)[0].pauses == ()
    cut = RobertaForBMESTagging.from_encoder_pretrained(LEARNT, ["NR"], encoder_layers=1)
    assert (cut.pause_classifier, caplog.text.count("will find no pauses")) == (None, 2)


def test_a_new_student_says_that_it_has_none(cli, tmp_path):
    flags = "--layers=1", "--width=32", "--max_steps=1", "--output", tmp_path / "student"
    assert "will find no pauses" in cli("distill", LEARNT, "--raw", SAMPLE, *flags).err


@pytest.mark.parametrize("use_bilstm", [False, True])
def test_an_exported_model_keeps_the_head(cli, tmp_path, use_bilstm):
    torch.manual_seed(0)
    model = RobertaForBMESTagging.from_encoder_pretrained(LEARNT, ["NR"], use_bilstm=use_bilstm)
    model.save_pretrained(tmp_path / "model")
    save_tokenizer(guji_ner.load(LEARNT).tokenizer, tmp_path / "model")
    cli("export", tmp_path / "model", "--output", tmp_path / "fast")
    original, exported = (guji_ner.punctuate(BARE, tmp_path / name) for name in ("model", "fast"))
    assert exported == original != BARE
