"""The recipe in bundle/, on a library made of the sample."""

import bz2
import gzip
import json
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import SAMPLE

import guji_ner
from bundle.corpora import ALL_TYPES, HEADS, SHIPPED, encode, with_dates_only
from bundle.fitting import Schedule, fit, loss_of
from bundle.labelled_passages import labelled_passages
from bundle.measure import calibration_error, comparable
from bundle.network import Network
from bundle.phrases import describe_phrases
from bundle.sampling import Sampler
from bundle.shipping import as_tagger, new_tokenizer, save
from bundle.vocabulary import CLS, MASK, SEP, Vocabulary
from guji_ner import Document, Span
from guji_ner.lexicon import find_phrases, phrase_keys
from guji_ner.tags import tag_names

SENTENCE = Document("蘇軾謫黃州，「高」。", (Span(0, 2, "NR"), Span(3, 5, "NS")))


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    characters = sorted({*"".join(d.text for d in guji_ner.read(SAMPLE)), *SENTENCE.text})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    generator = random.Random(0)
    words = ["".join(generator.choices(characters, k=n)) for n in (2, 3, 4) * 60] + ["蘇軾"]
    text = SENTENCE.text + "".join(generator.choices(words, k=5000))
    books = tmp_path_factory.mktemp("data") / "books"
    books.mkdir()
    ends = {"正史": 9000, "本草纲目": 10_000, "medicine": len(text)}
    listed = {"tokens": tokens, "fold": {"苏": "蘇"}, "merge": {}, "ends": ends}
    (books / "vocabulary.json").write_text(json.dumps(listed))
    stream = np.array([tokens.index(character) for character in text], ">u2")
    (books / "stream.bz2").write_bytes(bz2.compress(stream.tobytes()))
    return Vocabulary(books.parent)


@pytest.fixture(scope="module")
def phrases(vocabulary):
    text = vocabulary.library()
    quotas = {2: 400, 3: 200, 4: 100}
    return describe_phrases(text, vocabulary.letters[text], vocabulary.medicine(), quotas)


def new_network(vocabulary, phrases):
    torch.manual_seed(0)
    return Network(vocabulary, phrases, HEADS)


def sampler(vocabulary):
    return Sampler([(encode([SENTENCE], SHIPPED, vocabulary), 1)], vocabulary)


def test_a_recurring_name_becomes_a_phrase_and_a_chance_pair_does_not(vocabulary, phrases):
    letters = torch.from_numpy(vocabulary.letters[vocabulary.encode("苏軾謫")])
    _, found = find_phrases(phrases.keys, phrase_keys(letters[None]))
    assert found[0, :2, 0].tolist() == [True, False]
    assert phrases.descriptions.isfinite().all()


def test_labels_stay_on_their_characters_in_every_style_of_punctuation(vocabulary):
    tags, seen, texts = tag_names(ALL_TYPES), set(), set()
    for seed in range(8):
        batch = sampler(vocabulary).draw(np.random.default_rng(seed))
        for rows, targets in zip(batch.rows[:, 1:-1], batch.targets, strict=True):
            shown = rows != MASK
            text = vocabulary.decode(rows[shown].numpy())
            seen |= {(c, tags[tag]) for c, tag in zip(text, targets[shown], strict=True) if tag}
            texts.add("".join(sorted(set(text) & set("，。「"))))
    assert seen == {("蘇", "B-NR"), ("軾", "E-NR"), ("黃", "B-NS"), ("州", "E-NS")}
    assert texts >= {"", "。", "。，", "。「，"}


def test_a_type_that_a_corpus_does_not_mark_is_not_punished(vocabulary, phrases):
    network = new_network(vocabulary, phrases)
    network.heads[SHIPPED].bias.data[network.tags[SHIPPED].index("S-NO")] = 30
    plain = encode([Document(SENTENCE.text)], SHIPPED, vocabulary)
    partial = replace(plain, unmarked=("NO",))
    losses = [
        loss_of(network, Sampler([(corpus, 1)], vocabulary).draw(np.random.default_rng(0)))
        for corpus in (plain, partial)
    ]
    assert losses[0] > 20
    assert losses[1] < 0.01


def test_a_stopped_stage_ends_as_an_unbroken_one(vocabulary, phrases, tmp_path, monkeypatch):
    monkeypatch.setattr("bundle.fitting._SAVE_EVERY", 1)
    monkeypatch.setattr("bundle.fitting._BATCHES", 1)
    whole, stopped, resumed = (new_network(vocabulary, phrases) for _ in range(3))
    fit(whole, sampler(vocabulary), Schedule(2, 1, 1, seed=0), tmp_path / "whole")
    fit(stopped, sampler(vocabulary), Schedule(1, 1, 1, seed=0), tmp_path / "parts")
    fit(resumed, sampler(vocabulary), Schedule(2, 1, 1, seed=0), tmp_path / "parts")
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)
    assert not torch.equal(stopped.heads[SHIPPED].weight, whole.heads[SHIPPED].weight)


def test_the_saved_model_scores_as_the_network_did(vocabulary, phrases, tmp_path):
    network, tokenizer = new_network(vocabulary, phrases), new_tokenizer(vocabulary)
    network.lexicon.projection.weight.data *= 10
    save(as_tagger(network, vocabulary, tokenizer, {}), tokenizer, tmp_path)
    ner, text = guji_ner.load(tmp_path), "苏軾謫黃州，髙𠀀。"
    rows = torch.tensor([[CLS, *vocabulary.encode(text), SEP]])
    saved = ner.model(**ner.tokenizer(text, return_tensors="pt")).logits
    torch.testing.assert_close(saved, network.heads[SHIPPED](network(rows)), atol=0.02, rtol=0)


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
