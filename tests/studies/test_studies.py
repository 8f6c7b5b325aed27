import json
import math
import shutil
from itertools import product

import pytest
from helpers import ROOT, SAMPLE, flags
from seqeval.metrics import f1_score

from guji_ner import train
from guji_ner.documents.document import Document, read_tags
from guji_ner.studies import experiments
from guji_ner.studies.grids import ABLATION
from guji_ner.studies.outcome import outcomes
from guji_ner.studies.results import read_rows
from guji_ner.studies.statistics import bootstrap
from guji_ner.studies.write_up import markdown

BRIEF = {"max_steps": 15, "learning_rate": 1e-2, "save_strategy": "no"}


@pytest.fixture
def study(cli, backbone, tmp_path):
    common = "--train", SAMPLE, "--backbone", backbone, "--output", tmp_path, *flags(BRIEF)
    return lambda grid, *more, **kwargs: cli("study", grid, *common, *more, **kwargs)


def test_one_training_serves_every_decoding_and_a_rerun_skips_it(study, backbone, tmp_path):
    first = study("ablation", "--dataset", "B", "--no-bilstm")
    assert first.err.count("B: training") == 2
    before = (tmp_path / "ablation.jsonl").read_text("utf-8")
    second = study("ablation", "--dataset", "B")
    assert "4 of 8 cells are left" in second.err
    assert (tmp_path / "ablation.jsonl").read_text("utf-8").startswith(before)
    assert "B: training" not in study("ablation", "--dataset", "B").err

    rows = read_rows(tmp_path / "ablation.jsonl")
    assert [(r["bilstm"], r["crf"], r["lc"]) for r in rows] == ABLATION.cells
    assert {path.name for path in tmp_path.iterdir()} == {
        f"ablation.{s}" for s in ("jsonl", "md", "png")
    }
    assert second.out == (tmp_path / "ablation.md").read_text("utf-8")
    assert "93.08" in second.out
    assert (
        "with other weight_decay"
        in study("ablation", "--dataset", "B", "--weight_decay", 0, status=1).err
    )

    alone = train(
        SAMPLE, tmp_path / "alone", backbone=backbone, recipe="hua2025", eval_strategy="no", **BRIEF
    )
    assert rows[3]["f1"] == alone["f1"] > 0


def test_a_fast_crf_is_a_further_cell_whose_transitions_move(study, tmp_path):
    cells = "schedulers", "--lr_scheduler_type", "linear", "--learning_rate", 1e-4
    assert "fast CRF beats" not in study(*cells).out
    added = study(*cells, "--fast-crf")
    assert "1 of 3 cells are left" in added.err
    assert "2 of 6 cells have been run" in added.out
    assert "With linear, a fast CRF beats softmax" in added.out
    softmax, slow, fast = read_rows(tmp_path / "schedulers.jsonl")
    assert "largest_transition" not in softmax
    assert fast["largest_transition"] > 100 * slow["largest_transition"] > 0


def test_no_cell_inherits_the_head_of_a_trained_backbone(study, trained, tmp_path):
    untrained = "--backbone", trained, "--learning_rate", 0, "--max_steps", 1
    report = study("ablation", "--no-bilstm", "--head", "crf", "--dev", SAMPLE, *untrained).out
    assert "with a new head" in report
    for row in read_rows(tmp_path / "ablation.jsonl"):
        assert row["largest_transition"] == 0
        assert row["constrained_f1"] < 0.2


def test_a_study_goes_on_from_results_of_version_1(study, tmp_path):
    cells = "ablation", "--no-bilstm", "--head", "softmax", "--max_steps", 1
    study(*cells)
    released = json.loads((ROOT / "benchmarks/results/ablation.jsonl").read_bytes().splitlines()[0])
    assert (released["format_version"], "fold" in released["setup"]) == (1, False)
    rows = read_rows(tmp_path / "ablation.jsonl")
    for row in rows:
        setup = {
            name: value
            for name, value in row["setup"].items()
            if name in released["setup"] or name == "max_steps"
        }
        row.update(format_version=1, setup=setup)
    (tmp_path / "ablation.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert "0 of 2 cells are left" in study(*cells).err


def test_a_study_goes_on_in_another_precision_and_says_so(study):
    cells = "ablation", "--no-bilstm", "--max_steps", 1
    assert "have been run, in bf16." in study(*cells, "--head", "softmax", "--bf16").out
    finished = study(*cells)
    assert "2 of 4 cells are left" in finished.err
    assert "in differing precisions (bf16 for plain, LC)." in finished.out


def test_a_finished_training_is_not_lost_to_an_interruption(study, tmp_path, monkeypatch):
    cell = "schedulers", "--head", "crf", "--lr_scheduler_type", "cosine", "--seeds", 1, 2
    with monkeypatch.context() as patch:
        patch.setattr(experiments, "measure", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        study(*cell, status=130)
    assert study(*cell).err.count("saved the model") == 1
    rows = read_rows(tmp_path / "schedulers.jsonl")
    assert [(r["scheduler"], r["crf"], r["seed"]) for r in rows] == [
        ("cosine", True, 1),
        ("cosine", True, 2),
    ]


def test_a_cells_figures():
    def sentences(*rows):
        return [
            Document("之" * 3, *read_tags(row.split(), [(0, 1), (1, 2), (2, 3)])) for row in rows
        ]

    gold = sentences("B-X M-X E-X", "S-X O O")
    row = experiments.measure(gold, sentences("M-X M-X E-X", "S-X O B-X"), gold, gold)
    lenient = f1_score(
        [["B-X", "I-X", "E-X"], ["S-X", "O", "O"]], [["I-X", "I-X", "E-X"], ["S-X", "O", "B-X"]]
    )
    assert (row["f1"], row["constrained_f1"], row["ill_formed_sentences"]) == (2 / 3, 1.0, 1.0)
    assert row["lenient_f1"] == pytest.approx(lenient) == 0.8
    assert row["by_sentence"] == {"correct": [0, 1], "both": [1, 2]}
    assert row["lenient_by_sentence"] == {"correct": [1, 1], "both": [2, 3]}
    assert row["constrained_by_sentence"] == {"correct": [1, 1], "both": [2, 2]}


def result(right, seed=0, **more):
    """400 sentences of one entity and one prediction, right where `right(n)`."""
    correct = [int(right(n)) for n in range(400)]
    by_sentence = {"correct": correct, "both": [2] * 400}
    return {"seed": seed, "f1": sum(correct) / 400, "by_sentence": by_sentence, **more}


def test_the_interval_is_the_binomial_one_and_pairing_narrows_it():
    half, more = bootstrap([result(lambda n: n < 200)]), bootstrap([result(lambda n: n < 208)])
    margin = 1.96 * math.sqrt(0.25 / 400)
    assert half.interval() == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.005)
    assert (more.minus(half).verdict(), half.minus(more).verdict()) == ("held", "not held")
    assert more.minus(half).p_value() < 0.01
    unrelated = bootstrap([result(lambda n: n >= 192)]).minus(half)
    assert (unrelated.verdict(), half.minus(half).p_value()) == ("within noise", 1.0)


def test_seeds_that_disagree_widen_the_interval():
    low, high = bootstrap([result(lambda n: n < 100, 1), result(lambda n: n < 300, 2)]).interval()
    assert low < 0.3 < 0.7 < high


SETUP = {"backbone": "x", "encoder_layers": 4, "recipe": "hua2025", "num_train_epochs": 4}
SETUP |= {"dev_name": "d", "gamma": {"head": "crf", "reason": "few tags"}, "sentences": 200}
FURTHER = dict.fromkeys(("ill_formed_sentences", "lenient_f1", "constrained_f1"), 0)


def table_lines(report):
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in report.splitlines()]
    return [line for line in lines if line]


def test_a_claim_is_judged_across_seeds_both_strictly_and_leniently():
    rows = []
    for seed, lc in product((1, 2, 3), (False, True)):
        strict = 200 + lc * (20 if seed < 3 else -40)
        lenient = result(lambda n, lc=lc: n < 160 + 40 * lc)
        row = result(lambda n, strict=strict: n < strict, seed, dataset="A", setup=SETUP, **FURTHER)
        row |= {"lenient_f1": lenient["f1"], "lenient_by_sentence": lenient["by_sentence"]}
        rows.append(row | ABLATION.levels((False, False, lc)))
    lines = {line[0]: line for line in table_lines(markdown(ABLATION, outcomes(ABLATION, rows)))}
    claim = lines["LC beats plain argmax"]
    assert (claim[2], *claim[7:10]) == ("within noise", "2 of 3", "held", "+10.00")
    assert (lines["plain"][-2], lines["LC"][-2]) == ("0.00", "8.66")


def test_claims_selection_and_more_data_are_reported():
    """From rows of the first kind, which have only the strict counts."""
    rows = [
        result(
            lambda n, right=size + 20 * cell[1] - 12 * cell[2]: n < right,
            dataset=dataset,
            setup=SETUP | {"sentences": size},
            **ABLATION.levels(cell) | FURTHER,
        )
        for dataset, size in (("B", 200), ("hybrid", 240))
        for cell in ABLATION.cells[:4]
    ]
    report = markdown(ABLATION, outcomes(ABLATION, rows))
    lines = table_lines(report)
    found = {(*line[:4], line[6]) for line in lines}
    assert ("A CRF beats plain argmax", "B", "held", "+5.00", "+0.42") in found
    assert ("CRF + LC beats a CRF alone", "B", "not held", "-3.00", "+0.30") in found
    assert ("More data helps", "hybrid against B", "held", "+10.00", "+1.57") in found
    choices = {(*line[:4], line[-1]) for line in lines}
    assert ("hybrid", "CRF + LC", "few tags", "CRF", "+0.26") in choices
    assert "BiLSTM helps" not in report


@pytest.mark.parametrize("grid", ["ablation", "schedulers"])
def test_the_committed_reports_follow_from_the_committed_results(cli, tmp_path, grid):
    path = ROOT / f"benchmarks/results/{grid}.jsonl"
    shutil.copy(path, tmp_path)
    assert cli("study", grid, "--output", tmp_path).out == path.with_suffix(".md").read_text(
        "utf-8"
    )
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        counts = row["by_sentence"]
        assert row["f1"] == pytest.approx(2 * sum(counts["correct"]) / sum(counts["both"]))
