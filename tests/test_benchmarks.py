"""The scripts of benchmarks/ that give the figures of docs/results.md."""

import runpy

from helpers import ROOT, SAMPLE

import guji_ner
from guji_ner.characters import CharacterIds
from guji_ner.jobs.finding import tag_documents
from guji_ner.tagging import Tagger


def test_what_the_stock_model_learns_reaches_the_scores(backbone, tmp_path):
    baseline = runpy.run_path(ROOT / "benchmarks" / "baseline.py")
    corpus = guji_ner.read(SAMPLE)
    by_heart = {"num_train_epochs": 40, "learning_rate": 1e-2, "use_cpu": True}
    stock = baseline["train_stock"](
        corpus, backbone, 1, tmp_path, **baseline["BASELINE"] | by_heart
    )
    model = baseline["with_our_decoding"](stock, ["NR", "NS", "T"])
    tagger = Tagger(model, CharacterIds(guji_ner.character_tokenizer(backbone)))
    assert guji_ner.score(corpus, tag_documents(corpus, tagger))["f1"] > 0.95


def test_the_report_on_recipes_follows_from_their_results():
    recipe = runpy.run_path(ROOT / "benchmarks" / "recipe.py")
    assert recipe["report"]() == (recipe["RESULTS"] / "recipe.md").read_text("utf-8")
