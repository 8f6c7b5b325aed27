"""The recipe in bundle/, on a tiny library and a tiny encoder."""

import bz2
import gzip
import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard
from transformers import AutoTokenizer, BertConfig

import guji_ner
from bundle.card import model_card
from bundle.corpora import ANY_PAUSE, FOLDS, LIBRARY, encode, pauses_after, with_dates_only
from bundle.fitting import Training
from bundle.labelled_passages import labelled_passages
from bundle.losses import label_loss
from bundle.measure import Figures, calibration_error, comparable, without_marks
from bundle.overlap import Overlap
from bundle.phrases import COUNTED, counted_table
from bundle.records import ALL_TYPES
from bundle.sampling import LINE, Sampler
from bundle.shipping import as_tagger, by_tag, network_from, new_tokenizer, save
from bundle.stages import BIASES, PAUSE_BIAS, Stage
from bundle.vocabulary import CLS, MASK, PAUSE_MARKS, SEP, UNKNOWN, Vocabulary
from guji_ner import Document, RobertaForBMESTagging, RobertaForBMESTaggingConfig, Span
from guji_ner.bundled import FOLDER
from guji_ner.lexicon import phrase_keys
from guji_ner.tags import IGNORED, tag_names

SENTENCE = Document("蘇軾謫黃州，「高」。", (Span(0, 2, "NR"), Span(3, 5, "NS")))
OTHERS = "丙景己巳已戌戍子寅辰午申丑卯未酉亥"
TAGS = tag_names(ALL_TYPES)
WIDTH = 4  # of a phrase's vector in the starting model


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokens += sorted({*SENTENCE.text, *OTHERS, *PAUSE_MARKS, *"《》."})
    books = tmp_path_factory.mktemp("data") / "books"
    books.mkdir()
    listed = {"tokens": tokens, "fold": {"苏": "蘇"}, "merge": {}, "ends": {}}
    (books / "vocabulary.json").write_text(json.dumps(listed))
    stream = np.array([tokens.index(character) for character in SENTENCE.text], ">u2")
    (books / "stream.bz2").write_bytes(bz2.compress(stream.tobytes()))
    return Vocabulary(books.parent)


@pytest.fixture(scope="module")
def start(vocabulary):
    """Its table has two phrases: 蘇軾 and 黃州."""
    torch.manual_seed(0)
    size = len(vocabulary.tokens)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "max_position_embeddings": LINE}
    encoder = BertConfig(
        vocab_size=size, num_hidden_layers=1, num_attention_heads=2, pad_token_id=1, **sizes
    )
    lexicon = {"characters": size, "phrases": 2, "width": WIDTH}
    config = RobertaForBMESTaggingConfig(encoder, ALL_TYPES, use_crf=False, lexicon=lexicon)
    model = RobertaForBMESTagging(config)
    model.lexicon.letters[:] = torch.arange(size) * torch.from_numpy(vocabulary.is_letter)
    phrases = torch.from_numpy(vocabulary.encode("蘇軾黃州")).view(2, 2)
    model.lexicon.keys[:] = phrase_keys(phrases)[:, 0, 0].sort().values
    model.lexicon.vectors.random_(-127, 127)
    return model


def corpus(name, vocabulary):
    return encode(name, [SENTENCE] * 100, vocabulary)


def sampler(vocabulary, name="histories"):
    return Sampler([(corpus(LIBRARY, vocabulary), 2), (corpus(name, vocabulary), 2)], vocabulary)


def new_training(start, vocabulary):
    table = counted_table(start.lexicon, corpus(LIBRARY, vocabulary), vocabulary)
    return Training(network_from(start), table)


def test_labels_and_pauses_stay_on_their_characters_in_every_style_of_punctuation(vocabulary):
    tags, pauses, styles = set(), set(), set()
    for batch in map(sampler(vocabulary).draw, range(60)):
        for rows, own_tags, own_pauses in zip(batch.rows, batch.tags, batch.pauses, strict=True):
            shown = (rows != MASK) & (rows != UNKNOWN)
            text = vocabulary.decode(rows[shown].numpy())
            tags |= {(c, TAGS[n]) for c, n in zip(text, own_tags[shown], strict=True) if n > 0}
            marks = zip(text, own_pauses[shown], strict=True)
            pauses |= {c + PAUSE_MARKS[n - 1] for c, n in marks if n > 0}
            styles.add("".join(sorted(set(text) & set("，。「"))))
            assert (own_pauses == IGNORED).all() or not set(text) & set(PAUSE_MARKS)
    assert tags == {("蘇", "B-NR"), ("軾", "E-NR"), ("黃", "B-NS"), ("州", "E-NS")}
    assert pauses == {"州，", "高。"}
    assert styles >= {"", "。", "。，", "。「，"}


def test_the_teacher_is_asked_about_the_same_characters(vocabulary):
    for batch in map(sampler(vocabulary).draw, range(10)):
        asked = (batch.in_teacher != IGNORED) & torch.from_numpy(vocabulary.is_letter)[batch.rows]
        theirs = batch.teacher_rows.take_along_dim(batch.in_teacher.clamp(min=0), dim=1)
        assert asked.sum() > 100
        assert torch.equal(theirs[asked], batch.rows[asked])


def test_a_text_teaches_only_what_its_editor_marked(vocabulary):
    def classes(text):
        return set(pauses_after(vocabulary.encode(text), vocabulary).tolist())

    assert classes("蘇軾謫黃州" * 40) == {IGNORED}
    assert classes("蘇軾謫黃州。" * 40) == {IGNORED, 0, ANY_PAUSE}
    assert classes("蘇軾，謫黃州。" * 40) == {IGNORED, 0, 1, 2}


def test_a_paragraph_of_a_measuring_set_is_dropped_however_it_is_punctuated(vocabulary):
    generator = random.Random(0)
    first, second = ("".join(generator.choices(OTHERS, k=30)) for _ in range(2))
    overlap = Overlap([f"{first[5:11]}，{first[11:17]}高{second[:11]}"], vocabulary)
    rows = encode(LIBRARY, [Document(first), Document(second)], vocabulary).rows
    assert vocabulary.decode(rows[overlap.clear(rows)][:-1]) == second


def test_a_fold_is_trained_without_its_own_counts(start, vocabulary):
    library = encode(LIBRARY, [Document("高，《黃州》，蘇軾謫高。" * 9)], vocabulary)
    table = counted_table(start.lexicon, library, vocabulary)
    rows = torch.from_numpy(vocabulary.encode("黃州蘇軾"))[None].long()
    own, other, whole = (
        table.look_up(rows, torch.tensor([fold]))[0, ::2, 0, WIDTH:] for fold in (0, 1, FOLDS)
    )
    assert torch.equal(own, torch.zeros(2, COUNTED))
    assert torch.equal(other, whole)
    before_after_and_in_title = whole[:, [1, 2, 4]] > 0
    assert before_after_and_in_title.tolist() == [[True, True, True], [True, False, False]]


def test_windows_that_share_a_line_do_not_see_each_other(start, vocabulary):
    training = new_training(start, vocabulary)
    first, second = ([CLS, *vocabulary.encode(text), SEP] for text in ("蘇軾謫", "黃州"))
    together, alone = (
        training.network(rows, training.table.look_up(rows, torch.tensor([0])))
        for rows in (torch.tensor([first + second]), torch.tensor([second]))
    )
    torch.testing.assert_close(together[:, len(first) :], alone, atol=1e-3, rtol=0)


def test_a_type_that_a_corpus_does_not_mark_is_not_punished(start, vocabulary):
    network = network_from(start)
    network.classifier.bias.data[TAGS.index("S-NO")] = 30
    losses = []
    for name in "histories", "dila":
        batch = sampler(vocabulary, name).draw(0)
        batch = batch._replace(tags=torch.zeros_like(batch.tags))
        losses.append(label_loss(network, torch.zeros(4, LINE, 16), batch) / (2 * LINE))
    assert losses[0] > 20
    assert losses[1] < 0.01


def test_a_stopped_run_ends_as_an_unbroken_one(start, vocabulary, tmp_path):
    whole, stopped, resumed = (new_training(start, vocabulary) for _ in range(3))
    stage = Stage("test", range(3), (1, 1), {})
    whole.fit(stage, sampler(vocabulary), tmp_path / "whole")
    stopped.fit(replace(stage, steps=range(1)), sampler(vocabulary), tmp_path / "parts")
    resumed.resume(tmp_path / "parts")
    resumed.fit(stage, sampler(vocabulary), tmp_path / "parts")
    for part in "network", "teacher":
        weights = (getattr(run, part).state_dict() for run in (resumed, whole))
        torch.testing.assert_close(*weights, rtol=0, atol=0)
    assert not torch.equal(stopped.network.classifier.weight, whole.network.classifier.weight)


def test_the_saved_model_scores_as_the_network_did(start, vocabulary, tmp_path):
    training = new_training(start, vocabulary)
    network, table = training.network, training.table
    for weights in network.projection, network.pause_classifier.weight:
        weights.data.normal_(std=0.1)
    tokenizer = new_tokenizer(AutoTokenizer.from_pretrained(FOLDER), vocabulary)
    save(as_tagger(start, network, table, vocabulary, tokenizer), tokenizer, tmp_path)
    ner, text = guji_ner.load(tmp_path), "苏軾謫黃州，髙𠀀。"
    inputs = ner.tokenizer(text, return_tensors="pt")
    emissions, pauses = ner.model.emit(inputs["input_ids"], inputs["attention_mask"])

    rows = torch.tensor([[CLS, *vocabulary.encode(text), SEP]])
    states = network(rows, table.look_up(rows, torch.tensor([FOLDS])))
    close = {"atol": 0.02, "rtol": 0}
    torch.testing.assert_close(emissions, network.classifier(states) + by_tag(BIASES), **close)
    pauses[:, :, 0] += PAUSE_BIAS
    torch.testing.assert_close(pauses, network.pause_classifier(states), **close)


def test_the_card_gives_the_hub_its_figures():
    entities = {"As it is": {"A": 0.87654}, "Unpunctuated": {"A": 0.8}}
    card = ModelCard(str(model_card(Figures(entities, {"B": 0.9}, "| A table |"))))
    assert [result.metric_value for result in card.data.eval_results] == [0.877, 0.8, 0.9]
    assert "| A table |" in card.text


def test_pauses_are_scored_within_the_bare_text():
    assert without_marks("。曰：「《詩》，可。」\n然。") == (
        "曰詩可然",
        {1: "：", 2: "，", 3: "。"},
    )


def test_labels_are_refused_for_another_library(vocabulary, tmp_path):
    def read(checksum):
        saved = {"version": 1, "checksum": checksum, "passages": [[2, 3, [[1, 3, "NG"]]]]}
        (tmp_path / "labels").write_bytes(gzip.compress(json.dumps(saved).encode()))
        return labelled_passages(vocabulary, tmp_path / "labels")

    (passage,) = read(vocabulary.library_checksum())
    assert (passage.text, passage.spans) == ("謫黃州", (Span(1, 3, "NS"),))
    with pytest.raises(ValueError, match="another library"):
        read("0" * 64)


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("貞觀初", "T"),
        ("明年七月", "T"),
        ("乙酉", "T"),
        ("年十三", "?"),
        ("七歲", "?"),
        ("隋", "?"),
    ],
)
def test_only_dates_are_learnt_from_the_times_of_the_biographies(words, label):
    biography = Document(words, (Span(0, len(words), "T"),))
    assert with_dates_only(biography).spans[0].label == label


def test_sets_are_compared_with_states_as_places_and_whole_dates():
    spans = Span(0, 1, "NG"), Span(1, 3, "T"), Span(3, 5, "T"), Span(6, 8, "T"), Span(8, 10, "NO")
    found = comparable(Document("宋元豐三年，二月知州", spans), ["NS", "T"])
    assert found.spans == (Span(0, 1, "NS"), Span(1, 5, "T"), Span(6, 8, "T"))


def test_calibration_error_is_the_gap_between_score_and_accuracy():
    spans = Span(0, 2, "NR", {"score": 0.9}), Span(3, 4, "NS", {"score": 0.9})
    assert calibration_error([SENTENCE], [Document(SENTENCE.text, spans)]) == pytest.approx(0.4)
