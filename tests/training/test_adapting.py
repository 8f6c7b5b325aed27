"""`guji-ner train --adapt`, on the tiny tagger that has learnt the sample by heart."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
from helpers import RECORDS, SAMPLE, flags, triples
from huggingface_hub import ModelCard
from transformers import pipeline

from guji_ner import Document, GujiNerError, Span, load, read, tag, train, write
from guji_ner.characters import CharacterIds
from guji_ner.documents.marks import CHECKED, REJECTED, Verdict
from guji_ner.training.adapting.before_and_after import compare
from guji_ner.training.adapting.known import known_parts
from guji_ner.training.adapting.learning import AdaptingExamples, AdaptingTrainer, drift
from guji_ner.training.adapting.start import Start

TEXT = "元豐三年，蘇軾謫黃州。"
DATE, PERSON, PLACE = (0, 4, "T"), (5, 7, "NR"), (8, 10, "NS")
FIRMLY = {"learning_rate": 3e-3, "num_train_epochs": 3, "save_strategy": "no"}
BRIEFLY = {"max_steps": 2, "save_strategy": "no"}


def predicted(*entity):
    return Span(*entity, {"score": 0.9})


def decided(*entity):
    return Span(*entity, {"decided": True})


def found(model, text=TEXT):
    return triples(load(model)(text))


def record_of(folder):
    return json.loads((folder / "training.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def start(trained):
    return Start.load(str(trained))


def allowed_tags(start, document):
    """At each character, the tags that training leaves open."""
    ids = CharacterIds(start.tokenizer)
    row = AdaptingExamples(known_parts([document]), ids, start.model, show_progress=False)[0]
    tags = start.model.config.tags
    return [{tags[k] for k in mask.nonzero()[:, 0]} for mask in row["allowed"][1:-1]]


def test_only_a_persons_spans_and_checked_text_are_labels(start):
    spans = predicted(*DATE), decided(*PERSON), predicted(*PLACE)
    allowed = allowed_tags(start, Document(TEXT, spans, verdicts=(Verdict(4, 8, CHECKED),)))
    anything = set(start.model.config.tags)
    assert allowed == [*4 * [anything], {"O"}, {"B-NR"}, {"E-NR"}, {"O"}, *3 * [anything]]


def test_an_editions_own_markup_is_a_label_and_whitespace_has_no_position(start):
    spans = Span(1, 4, "NR"), predicted(6, 8, "NS")
    allowed = allowed_tags(
        start, Document(" 蘇 軾 謫黃州", spans, verdicts=(Verdict(4, 6, CHECKED),))
    )
    assert allowed[:3] == [{"B-NR"}, {"E-NR"}, {"O"}]
    assert "O" in allowed[3]
    assert "B-NS" in allowed[3]


def test_a_labelled_file_marks_the_types_that_it_shows_or_declares(start):
    labelled = Document("蘇軾謫", (Span(0, 2, "NR"),))
    assert {tag[2:] for tag in allowed_tags(start, labelled)[2]} == {"", "NS", "T"}
    declared = replace(labelled, extra={"marked_types": ["NR", "T"]})
    assert {tag[2:] for tag in allowed_tags(start, declared)[2]} == {"", "NS"}


def test_a_file_is_judged_as_a_whole():
    """A passage in which the model found nothing looks labelled, but nobody has read it."""
    unread, corrected = Document("上書言事。"), Document(TEXT, (decided(*PERSON),))
    assert known_parts([unread, corrected]) == [corrected]
    labelled = Document(TEXT, (Span(*PERSON),))
    assert known_parts([unread, labelled])[0].verdicts == (Verdict(0, 5, CHECKED),)


@pytest.mark.parametrize(("first", "stop"), [(0, 4), (8, 10), (7, 8)])
def test_a_rejection_closes_one_tag_of_each_type_and_teaches_no_o(start, first, stop):
    allowed = allowed_tags(start, Document(TEXT, verdicts=(Verdict(first, stop, REJECTED),)))
    closed = [(at, set(start.model.config.tags) - tags) for at, tags in enumerate(allowed)]
    ((at, tags),) = [each for each in closed if each[1]]
    prefixes = "S" if stop - first == 1 else "B" + "M" * (stop - first - 2) + "E"
    assert tags == {f"{prefixes[at - first]}-{label}" for label in ("NR", "NS", "T")}


def test_drift_counts_only_the_choice_that_a_person_left_open():
    earlier, trust = torch.tensor([[[3.0, 1.0, 0.0]]]), torch.ones(1, 1)
    moved = torch.tensor([[[3.0, 1.0, 9.0]]])

    def drift_among(*allowed, emissions=moved):
        return drift(emissions, earlier, torch.tensor([[allowed]]), trust, earlier_tags=3).item()

    assert drift_among(True, True, True, emissions=earlier) == pytest.approx(0)
    assert drift_among(True, True, False) == drift_among(False, False, True) == pytest.approx(0)
    assert drift_among(True, True, True) > 1


def test_corrections_stick_and_the_rest_stays(cli, trained, tmp_path):
    assert found(trained) == [DATE, PERSON, PLACE]
    spans = predicted(*DATE), decided(5, 7, "NS")
    corrected = Document(TEXT, spans, verdicts=(Verdict(8, 10, REJECTED),))
    write([corrected], tmp_path / "corrected.jsonl")
    model = tmp_path / "model"
    output = cli(
        *("train", "--adapt", trained, "--train", tmp_path / "corrected.jsonl"),
        *("--output", model, *flags(FIRMLY)),
    )
    assert output.out == ""
    assert "Too few decisions (2) to tell" in output.err.splitlines()[-1]
    entities = triples(pipeline("token-classification", model=str(model), device="cpu")(TEXT))
    assert entities[:2] == [DATE, (5, 7, "NS")]
    assert (8, 10) not in [entity[:2] for entity in entities]
    assert record_of(model)["chosen_by_dev"] is False


def test_a_file_of_one_new_type_adds_it_and_the_old_ones_stay(trained, tmp_path):
    only_new = [
        Document(d.text, tuple(Span(i, i + 1, "V") for i, c in enumerate(d.text) if c in "謫至歸"))
        for d in read(SAMPLE)
    ]
    train(only_new, tmp_path, adapt=trained, **FIRMLY)
    ner = load(tmp_path)
    assert ner.model.config.entity_types == ["NR", "NS", "T", "V"]
    assert triples(ner(TEXT)) == [DATE, PERSON, (7, 8, "V"), PLACE]
    kept = [entity in triples(ner(r["text"])) for r in RECORDS for entity in triples(r["spans"])]
    assert sum(kept) > 0.9 * len(kept)
    assert "The data added V to its types." in (tmp_path / "README.md").read_text("utf-8")


@pytest.mark.parametrize("settings", [{"head": "softmax"}, {"bilstm": True, "decoding": "greedy"}])
def test_any_head_can_be_adapted(backbone, tmp_path, settings):
    base, adapted = tmp_path / "base", tmp_path / "adapted"
    train(SAMPLE, base, backbone=backbone, dev_fraction=0, **settings, **BRIEFLY)
    train(Document(TEXT, (decided(7, 8, "V"),)), adapted, adapt=base, dropout=0.3, **BRIEFLY)
    before, after = load(base).model.config, load(adapted).model.config
    for name in "use_crf", "use_bilstm", "decoding", "window", "context", "folded_ids":
        assert getattr(after, name) == getattr(before, name)
    assert (after.classifier_dropout, after.encoder_config.hidden_dropout_prob) == (0.3, 0.3)


def test_room_for_new_types_changes_no_answer(start):
    texts = [record["text"] for record in RECORDS]
    wider = start.copy(["NR", "NS", "T", "V", "W"], dropout=0.0)
    before, after = (
        tag(texts, pipeline("ner", model=model, tokenizer=start.tokenizer, device="cpu"))
        for model in (start.model, wider)
    )
    assert after == before


def test_a_trial_scores_held_out_decisions_and_the_saved_model_learns_from_all(trained, tmp_path):
    swapped = {"NR": "NS", "NS": "NR"}
    scores = train(
        SAMPLE, tmp_path / "tried", adapt=trained, rename_types=swapped, dev_fraction=0.6, **FIRMLY
    )
    assert scores["f1"] > scores["before"]["f1"]
    assert scores["summary"].startswith("It did better: on ")
    card = ModelCard.load(tmp_path / "tried" / "README.md")
    assert scores["summary"] in card.text
    assert "then trained in the same way on all" in card.text
    assert not card.data.eval_results  # they are not those of these weights

    untried = tmp_path / "untried"
    assert not train(SAMPLE, untried, adapt=trained, rename_types=swapped, dev_fraction=0, **FIRMLY)
    weights = [(tmp_path / run / "model.safetensors").read_bytes() for run in ("tried", "untried")]
    assert weights[0] == weights[1]


def test_it_says_when_it_did_worse_on_dev(cli, trained, tmp_path):
    output = cli(
        *("train", "--adapt", trained, "--train", shutil.copy(SAMPLE, tmp_path / "train.jsonl")),
        *("--dev", SAMPLE, "--output", tmp_path / "model", "--learning_rate", 1, *flags(BRIEFLY)),
    )
    assert output.out.splitlines()[-1].startswith("It did worse: on ")
    assert "F1 went from 100.00 to" in output.out


def test_only_what_a_person_has_judged_is_scored(ner):
    held_out = [Document(TEXT, (decided(*PERSON),), verdicts=(Verdict(8, 10, REJECTED),))]
    scores = compare(held_out, ner.tagger(), ner.tagger(ignore_labels=["O", "NS"]), shown=False)
    assert (scores["before"]["predicted"], scores["predicted"]) == (2, 1)  # never the date
    assert (scores["mistakes_mended"], scores["mistakes_made"]) == (1, 0)
    assert scores["summary"].startswith("Too few")
    assert "flatters" in scores["summary"]


def test_the_bundled_models_licence_and_credit_pass_on(cli, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    corrected = Document(TEXT, (decided(*PERSON),))
    train(corrected, first, adapt="bundled", **BRIEFLY)
    assert found(first) == [DATE, PERSON, PLACE]
    assert record_of(first)["settings"]["learning_rate"] == 2e-4
    card = ModelCard.load(first / "README.md")
    assert card.data.license == "cc-by-sa-4.0"
    assert "keep the base model's temperature" in card.text

    train(corrected, second, adapt=first, **BRIEFLY)
    terms = (second / "LICENSE-base-model.md").read_text("utf-8")
    assert "Dharma Drum" in terms
    assert str(tmp_path) not in terms


def test_an_interrupted_run_resumes_to_the_same_weights(trained, tmp_path, monkeypatch):
    corrected = Document(TEXT, (decided(5, 7, "NS"),))
    settings = {"adapt": trained, "max_steps": 4, "save_steps": 2}
    train(corrected, tmp_path / "whole", **settings)
    step = AdaptingTrainer.training_step

    def interrupted(trainer, *arguments):
        if trainer.state.global_step == 3:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    monkeypatch.setattr(AdaptingTrainer, "training_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(corrected, tmp_path / "broken", **settings)
    monkeypatch.undo()
    more = replace(corrected, verdicts=(Verdict(8, 10, REJECTED),))
    with pytest.raises(GujiNerError, match="with other verdicts"):
        train(more, tmp_path / "broken", **settings)
    train(corrected, tmp_path / "broken", **settings)
    weights = [(tmp_path / run / "model.safetensors").read_bytes() for run in ("whole", "broken")]
    assert weights[0] == weights[1]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("--backbone hsc748NLP/GujiRoBERTa_jian_fan", "takes no --backbone"),
        ("--recipe lin2025", "no --recipe"),
        ("--encoder-layers 1", "--encoder-layers cannot be used with --adapt"),
        ("--no-fold", "--fold cannot be used with --adapt"),
        ("--load_best_model_at_end true", "keeps the last epoch"),
        ("--drop-types T", "keeps all the model's types"),
        ("--marked-types sample.jsonl=NX", "no entity has that type"),
    ],
)
def test_what_it_cannot_honour_is_refused(cli, trained, tmp_path, typed, message):
    command = "train", "--adapt", trained, "--train", SAMPLE, "--output", tmp_path / "model"
    assert message in cli(*command, *typed.split(), status=1).err
    assert not (tmp_path / "model").exists()


def test_what_it_cannot_learn_from_or_start_from_is_refused(trained, backbone, tmp_path):
    write([Document(TEXT, (predicted(*DATE),))], tmp_path / "tagged.jsonl")
    with pytest.raises(GujiNerError, match=r"tagged\.jsonl has only a model's predictions"):
        train([SAMPLE, tmp_path / "tagged.jsonl"], tmp_path / "model", adapt=trained)
    with pytest.raises(GujiNerError, match="no entity is marked"):
        train(Document(TEXT), tmp_path / "model", adapt=trained)
    with pytest.raises(GujiNerError, match="a bare encoder goes with --backbone"):
        train(SAMPLE, tmp_path / "model", adapt=backbone)
    with pytest.raises(GujiNerError, match="is an input"):
        train(SAMPLE, trained, adapt=trained, overwrite=True)


def test_a_corrected_file_is_refused_with_a_tagger_as_backbone(cli, trained, backbone, tmp_path):
    write([Document(TEXT, (decided(*PERSON), predicted(*PLACE)))], tmp_path / "fixed.jsonl")
    typed = "--train", tmp_path / "fixed.jsonl", "--output", tmp_path / "model", "--dev-fraction", 0
    assert f"use --adapt {trained}" in cli("train", "--backbone", trained, *typed, status=1).err
    assert not (tmp_path / "model").exists()
    output = cli("train", "--backbone", backbone, *typed, *flags(BRIEFLY))
    assert "fixed.jsonl has corrections" in output.err


def test_a_tagger_as_backbone_says_what_it_drops(cli, trained, tmp_path):
    checked = Document(TEXT, (decided(*PERSON),), verdicts=(Verdict(0, len(TEXT), CHECKED),))
    write([checked], tmp_path / "people.jsonl")
    output = cli(
        *("train", "--backbone", trained, "--train", tmp_path / "people.jsonl"),
        *("--output", tmp_path / "model", "--dev-fraction", 0, *flags(BRIEFLY)),
    )
    assert f"so it drops NS, T; to keep them, use --adapt {trained}" in output.err
    assert load(tmp_path / "model").model.config.entity_types == ["NR"]
