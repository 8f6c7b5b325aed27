"""The functions of `guji_ner` that load a model and tag with it."""

import json

import pytest
import torch
from helpers import NAMES, RECORDS, ROOT, cache_as_revision, triples, write
from pandas import DataFrame
from transformers.dynamic_module_utils import get_class_from_dynamic_module

import guji_ner
from guji_ner import GujiNerError, RobertaForBMESTagging

SU_SHI = RECORDS[0]["text"]


def as_entities(document):
    return [(s.start, s.end, s.label, pytest.approx(s.score, abs=1e-5)) for s in document.spans]


def test_dir_lists_the_public_names():
    assert set(guji_ner.__all__) <= set(dir(guji_ner))
    assert all(getattr(guji_ner, name).__name__ == name for name in guji_ner.__all__)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ["元豐三年", "蘇軾", "黃州"]),
        ({"ignore_labels": ["O", "T"]}, ["蘇軾", "黃州"]),
        ({"ignore_labels": ["NR"], "aggregation_strategy": "none"}, ["元豐三年", "黃州"]),
        ({"forbid_names": ["蘇軾"], "batch_size": 1, "stride": 2}, ["元豐三年", "黃州"]),
        ({"force_names": {"謫": "T"}, "threshold": 0.5}, ["元豐三年", "蘇軾", "謫", "黃州"]),
    ],
)
def test_tag_finds_what_its_pipeline_finds(trained, options, words):
    ner = guji_ner.load(trained, **options)
    (document,) = guji_ner.tag(SU_SHI, ner)
    found = [e for e in ner(SU_SHI, aggregation_strategy="simple") if e["entity_group"] != "O"]
    assert [span.extra["word"] for span in document.spans] == words
    assert as_entities(document) == [(*triples([e])[0], e["score"]) for e in found]


def test_tag_keeps_broken_runs(rigged):
    (document,) = guji_ner.tag("馬 相如齊", rigged(NAMES, use_crf=False, decoding="unconstrained"))
    assert [(span.start, span.end) for span in document.spans] == [(4, 5)]
    assert document.broken == ((0, 4, "NR", {0: "M-NR", 2: "M-NR", 3: "E-NR"}),)


@pytest.mark.parametrize("version", ["3", "3-companion", "current"])
def test_tag_takes_a_pipeline_that_runs_a_folders_own_code(trained, version):
    folder = trained if version == "current" else ROOT / "tests" / "formats" / version
    own = get_class_from_dynamic_module("modeling.RobertaForBMESTagging", folder)
    model = own.from_pretrained(folder)
    tokenizer = guji_ner.load(folder).tokenizer
    ner = model.bmes_pipeline(model, tokenizer, ignore_labels=["O", "T"])
    assert not isinstance(model, RobertaForBMESTagging)
    assert [span.extra["word"] for span in guji_ner.tag(SU_SHI, ner)[0].spans] == ["蘇軾", "黃州"]


@pytest.mark.parametrize("version", ["1", "2"])
def test_an_early_folders_own_code_still_runs_and_tag_points_to_load(version):
    folder = ROOT / "tests" / "formats" / version
    model = get_class_from_dynamic_module("modeling.RobertaForBMESTagging", folder)
    ner = model.bmes_pipeline(model.from_pretrained(folder), guji_ner.load(folder).tokenizer)
    assert [entity["word"] for entity in ner(SU_SHI)] == ["元豐三年", "蘇軾", "黃州"]
    with pytest.raises(TypeError, match=r"guji_ner\.load"):
        guji_ner.tag(SU_SHI, ner)


def test_tag_refuses_a_table_rather_than_tag_its_headings(ner):
    table = {"text": [SU_SHI]}
    for given in table, DataFrame(table):
        with pytest.raises(TypeError, match="pass one column"):
            guji_ner.tag(given, ner)


def test_tag_refuses_what_is_no_pipeline(ner):
    with pytest.raises(TypeError, match=r"not .*RobertaForBMESTagging"):
        guji_ner.tag(SU_SHI, ner.model)


@pytest.mark.parametrize("given", [{"dtype": "bfloat16"}, {"model_kwargs": {"dtype": "bfloat16"}}])
def test_load_takes_a_dtype(trained, given):
    assert guji_ner.load(trained, **given).model.classifier.weight.dtype == torch.bfloat16


def test_load_takes_a_revision(trained, tmp_path):
    cache = tmp_path / "cache"
    cache_as_revision(trained, cache, "someone/tagger", "main", "a" * 40)
    cache_as_revision(trained, cache, "someone/tagger", "greedy", "b" * 40)
    (config,) = cache.glob(f"*/snapshots/{'b' * 40}/config.json")
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"decoding": "greedy"}))
    for revision, decoding in (None, "constrained"), ("greedy", "greedy"):
        ner = guji_ner.load("someone/tagger", revision=revision, cache_dir=cache)
        assert ner.model.config.decoding == decoding
    with pytest.raises(GujiNerError, match="cannot load the model"):
        guji_ner.load("someone/tagger", revision="absent", cache_dir=cache)


@pytest.fixture
def books(tmp_path):
    for number, record in enumerate(RECORDS[:3]):
        write(tmp_path / "books" / f"{number}.txt", record["text"])
    return tmp_path / "books"


@pytest.mark.parametrize("name", ["each", "all.csv"])
def test_tag_files_writes_what_the_command_writes(cli, trained, books, tmp_path, name):
    listed = write(tmp_path / "names.txt", "蘇軾")
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    guji_ner.tag_files(books, output=ours / name, model=trained, forbid_names=iter(["蘇軾"]))
    cli("tag", books, "--output", theirs / name, "--model", trained, "--forbid-names", listed)
    written = [[file.read_text("utf-8") for file in sorted(f.rglob("*.*"))] for f in (ours, theirs)]
    assert written[0] == written[1]
    assert "黃州" in written[0][0]


def test_tag_files_resumes_and_reports_a_bad_file_last(trained, books, tmp_path, caplog):
    def interrupt(record):
        if record.getMessage().endswith("2.txt"):
            raise KeyboardInterrupt
        return True

    write(books / "0a.txt", b"\xff")
    call = {"output": tmp_path / "out", "model": trained, "names": {"蘇軾", "黃州"}}
    caplog.set_level("INFO", "guji_ner")
    with pytest.raises(KeyboardInterrupt), caplog.filtering(interrupt):
        guji_ner.tag_files(books, **call)
    with pytest.raises(GujiNerError, match="1 of 4 files could not be read"):
        guji_ner.tag_files(books, **call)
    assert "resuming: 2 of 4 files are left" in caplog.text
    assert sorted(file.stem for file in (tmp_path / "out").glob("*.jsonl")) == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("bad", "message"), [({"format": "pdf"}, "cannot write"), ({"colour": 1}, "bad options")]
)
def test_tag_files_refuses_bad_arguments(trained, books, tmp_path, bad, message):
    with pytest.raises(GujiNerError, match=message):
        guji_ner.tag_files(books, output=tmp_path / "out", model=trained, **bad)
    assert not (tmp_path / "out").exists()


def test_renaming_types_reaches_the_alternatives(cli, rigged, tmp_path):
    rigged(NAMES, lead=1.2, types=["NR", "NS"]).save_pretrained(tmp_path)
    flags = "--alternatives", "--rename-types", "NR=PER", "NS=LOC"
    (span,) = json.loads(cli("tag", "--model", tmp_path, "--text", "齊", *flags).out)["spans"]
    assert [span["label"], *(other["label"] for other in span["alternatives"])] == ["PER", "LOC"]
