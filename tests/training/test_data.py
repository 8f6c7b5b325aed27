from collections import Counter

import pytest
from helpers import SAMPLE
from hypothesis import given
from hypothesis import strategies as st
from torch.utils.data import DataLoader

from guji_ner import GujiNerError, RobertaForBMESTaggingConfig, character_tokenizer
from guji_ner.characters import CharacterIds, visible
from guji_ner.documents.document import Document
from guji_ner.documents.marks import BrokenRun, Span
from guji_ner.evaluation.scores import running_spans, running_text
from guji_ner.training.data import cut, cut_by_rule, hold_out, read_corpora
from guji_ner.training.examples import FILLER, Examples, LengthSampler
from guji_ner.training.settings import Settings
from guji_ner.windows import sentences


@st.composite
def blocks(draw):
    """Entities can hold sentence ends and whitespace, even at their edges."""
    filler = st.text("之之之。」 ", max_size=12)
    text, spans = draw(filler), []
    for _ in range(draw(st.integers(1, 8))):
        name = draw(st.text("蘇。」 ", min_size=1, max_size=5).filter(str.strip))
        spans.append(Span(len(text), len(text := text + name), "NR"))
        text += draw(filler)
    return Document(text, tuple(spans))


@given(blocks(), st.integers(5, 20))
def test_cutting_loses_no_character_and_no_entity(block, window):
    pieces = list(cut(block, "。", "」", window))
    assert "".join(piece.text for piece in pieces) == block.text
    assert running_spans(pieces) == running_spans([block])
    assert all(0 < len(visible(piece.text)) <= window for piece in pieces)


@given(st.text("之。」！", min_size=1))
def test_training_cuts_where_tagging_does(text):
    expected = [text[start:end] for start, end in sentences(text, "。！", "」")]
    assert [piece.text for piece in cut(Document(text), "。！", "」")] == expected


def test_an_entity_longer_than_the_window_is_refused():
    block = Document("之" * 9, (Span(1, 7, "NR"),), source="a.jsonl", line=4)
    with pytest.raises(GujiNerError, match=r"a\.jsonl:4: an entity of 6 characters"):
        list(cut(block, "。", "", 5))


def examples_of(backbone, pieces, drop_punctuation=0.0):
    config = RobertaForBMESTaggingConfig({"model_type": "bert"}, ["NS"])
    return Examples(pieces, CharacterIds(character_tokenizer(backbone)), config, drop_punctuation)


@given(blocks(), st.integers(8, 30))
def test_context_joins_whole_sentences_and_loses_nothing(block, window):
    rule = Settings(sentence_ends="。", closing_marks="」", window=window)
    single, _ = cut_by_rule([block], rule, context=False)
    pieces, joined = cut_by_rule([block], rule, context=True)
    assert running_text(pieces) == visible(block.text)
    assert running_spans(pieces) == running_spans([block])
    assert all(len(visible(piece.text)) <= window for piece in pieces)
    assert joined == (len(pieces) < len(single))


def test_punctuation_is_dropped_from_other_sentences_in_each_epoch(backbone):
    examples = examples_of(backbone, [Document("「至黃，州。」", (Span(2, 5, "NS"),))] * 200, 0.3)
    first, again, second = (list(examples.draw(0, epoch)) for epoch in (0, 0, 1))
    assert first == again != second
    labels = Counter(tuple(examples[row]["labels"][1:-1]) for row, *_ in first[:-1])
    assert set(labels) == {(0, 0, 1, 2, 3, 0, 0), (0, 1, 3) * 3}
    assert 0.2 < labels[(0, 1, 3) * 3] / labels.total() < 0.4


@pytest.mark.parametrize("share", [0.3, 1.0])
def test_an_epoch_reads_each_sentence_once_in_as_many_steps_whatever_runs_on(backbone, share):
    pieces = [
        Document("之" * (n % 40) + "蜀。", (Span(n % 40, n % 40 + 1, "NS"),)) for n in range(320)
    ]
    examples = examples_of(backbone, pieces, share)
    for epoch in range(3):
        sampler = LengthSampler(examples, 8, 1, seed=0, epoch=lambda e=epoch: e)
        batches = list(DataLoader(examples, 8, sampler=sampler, collate_fn=examples.collate))
        assert len(batches) == 40
        assert sum((batch["labels"] == 4).sum() for batch in batches) == 320
        read = sum(batch["attention_mask"].sum() for batch in batches)
        assert sum(batch["input_ids"].numel() for batch in batches) < 1.1 * read


def test_a_bare_sentence_runs_on_within_the_window_and_its_marked_types(backbone):
    pieces = [Document("之" * length + "。") for length in (100, 28, 1, 2)]
    pieces += [Document("之" * 4, extra={"marked_types": []})] * 2
    examples = examples_of(backbone, pieces, 1.0)
    assert [len(examples[row]["labels"]) - 2 for row in range(6, 12)] == [128, 31, 3, 2, 8, 4]
    assert list(examples.draw(0, 0)) == [[6, FILLER], [8, FILLER], [10, FILLER]]


def test_a_broken_run_is_not_taught(backbone):
    block = Document("也。服桂 枝蜀", (Span(6, 7, "NS"),), (BrokenRun(3, 6, "NS", {}),))
    examples = examples_of(backbone, list(cut(block, "。", "")))
    assert examples[1]["labels"] == [-100, 0, -100, -100, 4, -100]


def test_the_dev_split_is_seeded_and_shares_no_sentence():
    pieces = read_corpora([SAMPLE, SAMPLE])
    train, dev = hold_out(pieces, 0.25, seed=1)
    assert (len(train), len(dev)) == (66, 22)
    assert not {piece.text for piece in train} & {piece.text for piece in dev}
    assert hold_out(pieces, 0.25, seed=1) == (train, dev) != hold_out(pieces, 0.25, seed=2)


def test_batches_hold_like_lengths_and_change_with_the_epoch(backbone):
    lengths = [n * 37 % 100 + 1 for n in range(403)]
    examples = examples_of(backbone, [Document("之" * length) for length in lengths])
    first, again, second = (
        list(LengthSampler(examples, 8, 4, seed=0, epoch=lambda e=e: e)) for e in (0, 0, 1)
    )
    assert first == again != second
    assert sorted(first) == [FILLER, *range(403)]
    padded = sum(8 * max(lengths[i] for i in first[at : at + 8]) for at in range(0, 400, 8))
    assert padded < 1.05 * sum(lengths)
