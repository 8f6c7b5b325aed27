import json
from itertools import count, islice, pairwise

import evaluate
import pytest
import torch
from datasets import ClassLabel, Dataset, Features, Sequence, Value
from helpers import NAMES, RECORDS, triples
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer, pipeline
from transformers.pipelines.pt_utils import KeyDataset

from guji_ner import (
    EntityMetric,
    RobertaForBMESTagging,
    batching,
    character_tokenizer,
    decoding,
    pipeline_features,
    tagging,
)
from guji_ner.characters import wording
from guji_ner.packed_rows import pack
from guji_ner.tags import read_runs

TEXTS = [record["text"] for record in RECORDS]
EXPECTED = [triples(record["spans"]) for record in RECORDS]
SU_SHI = "元豐三年，蘇軾謫黃州。"
ODD = st.text(
    st.sampled_from("蘇軾黃州司馬相如長安之。」 \n\ufe00") | st.characters(), max_size=150
)


def test_results_have_the_stock_keys_and_are_json(ner):
    result = ner(SU_SHI)
    assert [(e["entity_group"], e["word"]) for e in result] == [
        ("T", "元豐三年"),
        ("NR", "蘇軾"),
        ("NS", "黃州"),
    ]
    assert set(result[0]) == {"entity_group", "word", "start", "end", "score"}
    assert json.loads(json.dumps(result)) == result
    assert type(result[0]["score"]) is float


def test_every_kind_of_input(ner):
    dataset = Dataset.from_dict({"text": TEXTS})
    for inputs in TEXTS, tuple(TEXTS), iter(TEXTS), dataset["text"], KeyDataset(dataset, "text"):
        assert [triples(result) for result in ner(inputs)] == EXPECTED
    assert (ner(""), ner(" \n"), ner([]), ner(["", ""])) == ([], [], [], [[], []])
    assert ner([SU_SHI]) == [ner(SU_SHI)]
    assert list(ner(text for text in ())) == []


def test_a_generator_is_read_lazily(ner, monkeypatch):
    monkeypatch.setattr(batching, "POOL_SIZE", 100)
    assert [triples(r) for r in islice(ner(SU_SHI for _ in count()), 20)] == [EXPECTED[0]] * 20


@pytest.mark.parametrize("bad", [None, 5, b"x", [None], {"text": "x"}, [{"text": "x"}], [["x"]]])
def test_other_inputs_are_refused(ner, bad):
    with pytest.raises(TypeError, match="string"):
        ner(bad)


def test_a_data_frame_is_refused_and_its_column_is_tagged(ner):
    frame = Dataset.from_dict({"text": TEXTS}).to_pandas()
    with pytest.raises(TypeError, match="not DataFrame; pass one column"):
        ner(frame)
    assert [triples(result) for result in ner(frame["text"])] == EXPECTED


def test_texts_can_be_split_into_words(ner):
    words = ["元豐", "三年", "，", "蘇軾", "謫", "黃州", "。"]
    (spaced,) = ner(words, is_split_into_words=True)
    assert triples(spaced) == [(0, 5, "T"), (8, 10, "NR"), (13, 15, "NS")]
    assert spaced[0]["word"] == "元豐 三年"
    joined = ner([words, [], list(SU_SHI)], is_split_into_words=True, delimiter="")
    assert [triples(result) for result in joined] == [EXPECTED[0], [], EXPECTED[0]]
    assert ner(SU_SHI, is_split_into_words=False) == ner(SU_SHI)
    with pytest.raises(TypeError, match="list of strings"):
        ner(SU_SHI, is_split_into_words=True)
    with pytest.raises(ValueError, match="would read '/' as text"):
        ner(words, is_split_into_words=True, delimiter="/")
    with pytest.raises(ValueError, match="offset_mapping is of no use"):
        ner(SU_SHI, offset_mapping=[(0, 1)])


@pytest.mark.parametrize("options", [{}, {"ignore_labels": ["O", "T"]}, {"ignore_labels": []}])
def test_the_inherited_steps_give_what_a_call_gives(ner, options):
    parameters = ner._sanitize_parameters(**options)
    assert ner.run_single(SU_SHI, *parameters) == ner(SU_SHI, **options)
    assert list(ner.get_iterator([SU_SHI], 0, 1, *parameters)) == ner([SU_SHI], **options)


@pytest.mark.parametrize(
    "bad",
    [
        {"stride": 64},
        {"stride": -1},
        {"batch_size": 0},
        {"aggregation_strategy": "x"},
        {"decoding": "x"},
        {"threshold": 50},
        {"threshold": float("nan")},
        {"entity_types": ["PER"]},
    ],
)
def test_bad_arguments_are_refused(ner, bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be"):
        ner(SU_SHI, **bad)


def test_joined_sentences_are_tagged_as_they_are_apart(ner):
    apart = [(e["word"], pytest.approx(e["score"], abs=1e-4)) for r in ner(TEXTS) for e in r]
    assert [(e["word"], e["score"]) for e in ner("".join(TEXTS))] == apart


@pytest.mark.parametrize("stride", [None, 0, 1, 40, 63])
def test_long_text_loses_nothing(rigged, stride):
    text = "之" * 508 + "司馬相如" + "之" * 600 + "長安"
    assert triples(rigged(NAMES)(text, stride=stride)) == [(508, 512, "NR"), (1112, 1114, "NR")]


@pytest.mark.parametrize("decoding", ["constrained", "greedy", "unconstrained"])
@pytest.mark.parametrize("gap", [0, 3])
def test_no_name_is_cut_at_any_edge(rigged, monkeypatch, decoding, gap):
    monkeypatch.setattr(batching, "POOL_SIZE", 500)
    unit = "司馬相如齊" + "之" * gap + "長安"
    found = rigged(NAMES, window=16)(unit * 150, decoding=decoding)
    assert [e["word"] for e in found] == ["司馬相如", "齊", "長安"] * 150


def test_restarting_changes_neither_tags_nor_scores(rigged, monkeypatch):
    ner = rigged(NAMES, lead=13.0)
    torch.manual_seed(0)
    for parameter in ner.model.crf.parameters():
        parameter.data.uniform_(-0.5, 0.5)
    text = "".join("之之之之之之司馬相如長安齊"[i] for i in torch.randint(13, (2000,)))
    engine = tagging.Tagger(ner.model, tagging.CharacterIds(ner.tokenizer))
    assert len(list(engine.stretches([text]))) > 3
    in_stretches = ner(text, ignore_labels=[])
    monkeypatch.setattr(decoding, "_DIVIDE_FROM", 2 * len(text))
    assert in_stretches == [pytest.approx(e, abs=1e-3) for e in ner(text, ignore_labels=[])]


@pytest.mark.parametrize("lead", [30.0, 3.0])
def test_a_line_of_any_length_is_held_in_short_stretches(rigged, monkeypatch, lead):
    """Even where O is never certain."""
    monkeypatch.setattr(decoding, "_OVERLONG", 1000)
    ner = rigged(NAMES, lead=lead)
    text = "司馬相如之之長安之" * 600
    stretches = tagging.Tagger(ner.model, tagging.CharacterIds(ner.tokenizer)).stretches([text])
    assert max(len(stretch.characters) for stretch in stretches) < 1100
    assert [e["word"] for e in ner(text)] == ["司馬相如", "長安"] * 600


def test_a_run_of_o_is_one_group_across_sentences_and_stretches(rigged):
    text = "之。" * 3 + "之" * 1200 + "長安"
    groups = rigged(NAMES)(text, aggregation_strategy="simple", ignore_labels=[])
    assert [e["word"] for e in groups] == [text[:-2], "長安"]
    indices = [e["index"] for e in rigged(NAMES)(text, ignore_labels=[])]
    assert indices == list(range(1, len(text) + 1))


@given(st.lists(st.integers(1, 130), max_size=200))
def test_batches_keep_the_order_and_the_budget_and_pad_little(lengths):
    seen = []
    results = batching.in_batches(lambda b: seen.append(b) or b, lengths, int, budget=1000)
    assert list(results) == lengths
    assert all(len(batch) * max(batch) <= 1000 for batch in seen)
    assert all(len(b) * max(b) <= 250 or min(b) >= 0.9 * max(b) for b in seen)


@given(st.lists(st.integers(3, 90), max_size=200), st.sampled_from([1, 64]))
def test_packing_places_everything_once(sizes, width):
    rows = pack(sizes, width)
    assert sorted(index for row in rows for index in row) == list(range(len(sizes)))
    filled = [sum(sizes[index] for index in row) for row in rows]
    assert all(len(row) == 1 or size <= width for row, size in zip(rows, filled, strict=True))
    assert sum(size <= width / 2 for size in filled) <= 1


@pytest.mark.parametrize("kind", ["backbone", "roberta_backbone"])
@pytest.mark.parametrize("bilstm", [False, True])
def test_texts_that_share_a_row_do_not_see_each_other(request, kind, bilstm):
    backbone = request.getfixturevalue(kind)
    model = RobertaForBMESTagging.from_encoder_pretrained(backbone, ["NR"], use_bilstm=bilstm)
    for weights in model.parameters():
        weights.data.normal_(std=0.5)
    engine = tagging.Tagger(model, tagging.CharacterIds(character_tokenizer(backbone)))
    for together, text in zip(engine.stretches(TEXTS[:9]), TEXTS[:9], strict=True):
        alone = model(torch.tensor([engine.scorer.ids.encode(text)])).logits[0, 1:-1]
        torch.testing.assert_close(together.emissions, alone, atol=1e-4, rtol=0)


def test_touching_names_stay_apart(rigged):
    assert [e["word"] for e in rigged(NAMES)("齊楚攻邯鄲")] == ["齊", "楚", "邯鄲"]


def test_names_are_given_as_written(rigged):
    ner = rigged({"龘": "B", "州": "E"})  # 龘 stands for every unknown character
    text = "至卽州，至\ue000\n州，至𠮷\ufe00州\U000e0100。"
    assert [e["word"] for e in ner(text)] == ["卽州", "\ue000\n州", "𠮷\ufe00州\U000e0100"]


def test_the_score_is_the_probability_of_the_whole_span(rigged):
    (entity,) = rigged(NAMES, lead=1e-4)("長安")
    assert entity["score"] == pytest.approx(1 / 5, abs=1e-3)


def test_a_broken_run_is_no_entity(rigged):
    ner = rigged(NAMES, use_crf=False)
    assert triples(ner("馬相如齊", decoding="unconstrained")) == [(3, 4, "NR")]
    assert triples(ner("齊司馬", decoding="greedy")) == [(0, 1, "NR")]
    tags = ner("馬相如", decoding="unconstrained", aggregation_strategy="none")
    assert [e["entity"] for e in tags] == ["M-NR", "M-NR", "E-NR"]


def test_aggregation_and_ignored_labels(ner, trained):
    for strategy in "simple", "first", "average", "max":
        assert ner(SU_SHI, aggregation_strategy=strategy) == ner(SU_SHI)
    assert [e["word"] for e in ner(SU_SHI, ignore_labels=["O", "T"])] == ["蘇軾", "黃州"]
    everything = ner(SU_SHI, aggregation_strategy="simple", ignore_labels=[])
    assert [e["word"] for e in everything] == ["元豐三年", "，", "蘇軾", "謫", "黃州", "。"]
    by_character = pipeline(
        "ner", str(trained), aggregation_strategy="none", ignore_labels=["O", "T"]
    )
    assert [(e["entity"], e["index"], e["word"], e["start"]) for e in by_character(SU_SHI)] == [
        ("B-NR", 6, "蘇", 5),
        ("E-NR", 7, "軾", 6),
        ("B-NS", 9, "黃", 8),
        ("E-NS", 10, "州", 9),
    ]


def test_it_serves_the_evaluator(ner):
    names = ["O", "B-NR", "E-NR", "B-NS", "E-NS"]
    features = Features(
        tokens=Sequence(Value("string")), ner_tags=Sequence(ClassLabel(names=names))
    )
    row = {"tokens": list("陸游歸山陰，不復出。"), "ner_tags": [1, 2, 0, 3, 4, 0, 0, 0, 0, 0]}
    results = evaluate.evaluator("token-classification").compute(
        ner.model,
        Dataset.from_list([row], features=features),
        metric=EntityMetric(),
        tokenizer=ner.tokenizer,
        join_by="",
    )
    assert (results["f1"], results["gold"]) == (1.0, 2)


def test_the_backbones_own_tokenizer_gives_the_same(ner, backbone):
    other = pipeline("ner", model=ner.model, tokenizer=AutoTokenizer.from_pretrained(backbone))
    text = "12ab[SEP]" + SU_SHI
    assert other(text) == [pytest.approx(entity, abs=1e-4) for entity in ner(text)]


def test_a_diverged_model_is_an_error(rigged):
    with pytest.raises(FloatingPointError, match="not finite"):
        rigged(NAMES, lead=float("nan"))("長安")


@given(st.lists(ODD, max_size=3), st.integers(1, 3))
def test_spans_point_into_the_text_whatever_the_batch(ner, texts, batch_size):
    for text, found in zip(texts, ner(texts, batch_size=batch_size), strict=True):
        assert all(e["word"] == text[e["start"] : e["end"]] and 0 <= e["score"] <= 1 for e in found)
        assert all(a["end"] <= b["start"] for a, b in pairwise(found))
        assert found == [pytest.approx(entity, abs=1e-3) for entity in ner(text)]


@given(ODD)
def test_each_character_gets_one_tag_and_whitespace_none(ner, text):
    bare = "".join(text.split())
    tagged, tagged_bare = (ner(t, ignore_labels=[]) for t in (text, bare))
    assert [(e["entity"], e["score"]) for e in tagged] == [
        (e["entity"], e["score"]) for e in tagged_bare
    ]
    assert "".join(e["word"][0] for e in tagged) == wording(text)
    assert all(run.whole for run in read_runs([e["entity"] for e in tagged]))


def test_a_dataset_is_counted_and_mapped_even_if_it_begins_with_no_entity(rigged):
    ner = rigged(NAMES)
    texts = Dataset.from_dict({"text": ["至", "至", "至長安"]})
    assert len(ner(KeyDataset(texts, "text"))) == 3
    for alternatives in False, True:
        tagged = texts.map(
            lambda batch, more: {"found": ner(batch["text"], alternatives=more)},
            fn_kwargs={"more": alternatives},
            batched=True,
            batch_size=2,
            features=pipeline_features(texts, "found", alternatives),
        )
        assert list(tagged["found"]) == ner(texts["text"], alternatives=alternatives)
