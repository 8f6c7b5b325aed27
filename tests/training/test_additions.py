"""What training adds to the papers' methods: folding, context, partial labels and calibration."""

import json
import random
from collections import Counter

import pytest
import torch
from helpers import LEARN_BY_HEART, NAMES, RECORDS, SAMPLE, flags, triples, write
from transformers import pipeline

import guji_ner
from guji_ner import Document, GujiNerError, RobertaForBMESTagging, Span, character_tokenizer, train
from guji_ner.characters import CharacterIds
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.documents.variants import plan_folding
from guji_ner.training.calibration import fit_temperature
from guji_ner.training.vocabulary import fit_vocabulary

TEXTS = [record["text"] for record in RECORDS]


@pytest.mark.parametrize(
    ("vocabulary", "corpus", "character", "form"),
    [
        ("即", "卽", "卽", "即"),  # a variant
        ("金", "金", "\uf90a", "金"),  # a compatibility ideograph
        ("人", "", "\u2f08", "人"),  # a radical
        ("轲", "軻", "軻", "轲"),  # known only in the other script
        ("蘇苏", "蘇", "苏", "蘇"),  # training shows only the other script
        ("蘇苏", "苏", "蘇", "苏"),
        ("為为", "為", "为", "為"),  # by way of OpenCC's 爲
        ("「", "「", "“", "「"),
        ("蘇苏", "蘇苏", "苏", None),  # training shows both
        ("咸鹹蘇", "咸蘇蘇蘇蘇蘇", "鹹", None),  # in traditional text these are two words
        ("髮發", "發", "髮", None),  # alike only once simplified
        ("弁辨", "辨", "弁", None),  # alike only in Japanese
    ],
)
def test_what_is_folded(vocabulary, corpus, character, form):
    folds, missing = plan_folding(set(vocabulary), Counter(corpus))
    assert folds.get(character) == form
    assert set(folds.values()) <= set(vocabulary) - set(folds)
    assert missing == []


@pytest.mark.parametrize("kind", ["backbone", "roberta_backbone"])
def test_added_characters_start_as_unknown_ones_and_all_ids_agree(request, kind):
    backbone = request.getfixturevalue(kind)
    model, tokenizer = (
        RobertaForBMESTagging.from_encoder_pretrained(backbone, ["NR"]),
        character_tokenizer(backbone),
    )
    text = "樊噲\ue000Z謫黃州"
    before = model(**tokenizer([text], return_tensors="pt")).logits
    fit_vocabulary(model, tokenizer, text + "\ud800")
    ids = tokenizer.encode(text + "哙黄")
    assert len(set(ids)) == len(ids)
    assert tokenizer.unk_token_id not in ids
    assert ids == CharacterIds(tokenizer).encode(text + "哙黄")
    assert (
        model.folding[ids[-3:-1]].tolist() == model.folding[tokenizer.encode("噲黃")[1:-1]].tolist()
    )
    torch.testing.assert_close(model(**tokenizer([text], return_tensors="pt")).logits, before)


@pytest.fixture(scope="module")
def with_everything(tmp_path_factory, backbone):
    """Trained on the sample as running text."""
    book, spans = "", []
    for record in RECORDS:
        spans += [Span(len(book) + a, len(book) + b, t) for a, b, t in triples(record["spans"])]
        book += record["text"]
    book = Document(book, tuple(spans))
    folder = tmp_path_factory.mktemp("runs")
    settings = {"fold": True, "context": True, "drop_punctuation": 0.5, "dev_fraction": 0}
    more = {"per_device_train_batch_size": 4, "num_train_epochs": 50}
    train(book, folder, backbone=backbone, **LEARN_BY_HEART | more, **settings)
    return book, pipeline("ner", str(folder))


def test_a_saved_model_reads_the_other_script_and_gives_it_back_as_written(with_everything):
    _, ner = with_everything
    simplified, traditional = ner(["元丰三年，苏轼谪黄州。", "元豐三年，蘇軾謫黃州。"])
    assert [e["word"] for e in simplified] == ["元丰三年", "苏轼", "黄州"]
    assert [e["score"] for e in simplified] == pytest.approx([e["score"] for e in traditional])
    assert "谪" in [e["word"] for e in ner("苏轼谪黄州", force_names=["謫"])]


def test_text_is_tagged_in_the_windows_it_was_trained_in(with_everything):
    book, ner = with_everything
    read = []
    hook = ner.model.get_input_embeddings().register_forward_pre_hook(
        lambda _, ids: read.extend(ids[0].ravel().tolist())
    )
    assert guji_ner.score([book], guji_ner.tag([book], ner))["f1"] > 0.97
    hook.remove()
    assert 0 < read.count(ner.tokenizer.cls_token_id) < len(RECORDS) / 3
    bare = [unpunctuated(book)]
    assert guji_ner.score(bare, guji_ner.tag(bare, ner))["f1"] > 0.9


def test_separate_sentences_give_no_context(cli, backbone, tmp_path):
    arguments = "--train", SAMPLE, "--backbone", backbone, "--output", tmp_path, "--max_steps", 1
    assert "separate sentences" in cli("train", *arguments, "--context").err
    assert not json.loads((tmp_path / "config.json").read_text())["context"]


def test_check_reports_coverage(cli, backbone, tmp_path):
    corpus = write(tmp_path / "a.jsonl", '{"text": "苏苏軾龘", "spans": []}')
    listed = write(tmp_path / "vocab.txt", "[UNK]\r\n蘇\r\n軾\r\n")
    for vocabulary in backbone, listed:
        assert json.loads(cli("check", corpus, "--vocabulary", vocabulary, "--json").out)[
            "coverage"
        ] == {
            "known": 1,
            "folded": [{"character": "苏", "form": "蘇", "count": 2}],
            "missing": [{"character": "龘", "count": 1}],
        }
    assert "- 苏 as 蘇: 2" in cli("check", corpus, "--vocabulary", listed).out


def only(types, **keys):
    records = (
        {**r, **keys, "spans": [s for s in r["spans"] if s["label"] in types]} for r in RECORDS
    )
    return "".join(json.dumps(record) + "\n" for record in records)


def test_corpora_that_mark_different_types_teach_all_of_them(cli, backbone, tmp_path):
    people = write(tmp_path / "people.jsonl", only(["NR"]))
    rest = write(tmp_path / "rest.jsonl", only(["NS", "T"], marked_types=["NS", "T"]))
    output = cli(
        *("train", "--train", people, rest, "--dev", people, "--marked-types", "people.jsonl=NR"),
        *("--rename-types", "NS=LOC", "--backbone", backbone, "--output", tmp_path / "model"),
        *flags(LEARN_BY_HEART | {"num_train_epochs": 25}),
    )
    assert "LOC" not in output.out  # the dev file cannot judge it
    found = pipeline("ner", str(tmp_path / "model"))(TEXTS)
    renamed = [[(a, b, t.replace("NS", "LOC")) for a, b, t in triples(r["spans"])] for r in RECORDS]
    assert list(map(triples, found)) == renamed


def test_an_unmarked_type_costs_nothing_but_must_be_whole(rigged):
    ner = rigged(NAMES, types=["NR", "NS"])

    def loss(text, marked):
        inputs = ner.tokenizer([text], return_tensors="pt")
        labels = torch.tensor([[-100, *[0] * len(text), -100]])
        return ner.model(**inputs, labels=labels, marked_types=torch.tensor([marked])).loss

    assert loss("之長安", [False, True]) < 1e-3
    assert loss("之長安", [True, False]) > 10
    assert loss("之長之", [False, True]) > 5


@pytest.mark.parametrize(
    ("declared", "message"),
    [({"other.txt": ["NR"]}, "none of the corpora"), ({SAMPLE.parent: ["PER"]}, "mark 'PER'")],
)
def test_a_mistyped_declaration_is_refused(tmp_path, declared, message):
    with pytest.raises(GujiNerError, match=message):
        train(SAMPLE, tmp_path, marked_types=declared)


def sometimes_a_name(seed):
    """齊 is a name four times in five."""
    generator = random.Random(seed)
    return [
        Document("之齊之", (Span(1, 2, "NR"),) * (generator.random() < 0.8)) for _ in range(400)
    ]


def test_a_fitted_temperature_calibrates_other_text(rigged):
    ner, other = rigged(NAMES, lead=6.0), sometimes_a_name(1)
    assert guji_ner.score(other, guji_ner.tag(other, ner))["calibration"]["error"] > 0.15
    ner.model.config.score_temperature = fit_temperature(
        ner.model, ner.tokenizer, sometimes_a_name(0)
    )
    assert guji_ner.score(other, guji_ner.tag(other, ner))["calibration"]["error"] < 0.05
    assert fit_temperature(ner.model, ner.tokenizer, other[:30]) is None


def test_training_saves_the_temperature(backbone, tmp_path):
    always = [Document("之齊之", (Span(1, 2, "NR"),))] * 16
    train(always, tmp_path, dev=sometimes_a_name(0), backbone=backbone, **LEARN_BY_HEART)
    assert pipeline("ner", str(tmp_path))("之齊之")[0]["score"] == pytest.approx(0.8, abs=0.06)
    assert "Scores are calibrated" in (tmp_path / "README.md").read_text("utf-8")


def test_calibration_error_by_hand():
    gold = [Document("甲乙丙", (Span(0, 1, "NR"), Span(2, 3, "NR")))]
    spans = (Span(at, at + 1, "NR", {"score": s}) for at, s in enumerate([0.9, 1.0, 0.4]))
    found = guji_ner.score(gold, [Document("甲乙丙", tuple(spans))])
    assert found["calibration"]["error"] == pytest.approx((0.9 + 0.6) / 3)
    assert "calibration" not in guji_ner.score(gold, gold)
