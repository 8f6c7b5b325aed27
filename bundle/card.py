"""The bundled model's card: the text of card.md, with the figures of one run."""

from pathlib import Path

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from .measure import AS_IT_IS, UNPUNCTUATED, Figures

_NAME = "guji-ner's bundled model"
_SETS = {
    "A": ("evahan2025-a", "EvaHan 2025 A (the Shiji), our dev split"),
    "B": ("evahan2025-b", "EvaHan 2025 B (the Twenty-Four Histories), our dev split"),
    "C": ("evahan2025-c", "EvaHan 2025 C (medical books), our dev split"),
    "DILA": ("dila-biographies", "DILA's Buddhist biographies, our dev split"),
}


def model_card(figures: Figures) -> ModelCard:
    written = Path(__file__).with_name("card.md").read_text("utf-8")
    card = ModelCard(written.replace("{results}", figures.markdown))
    metrics = {
        "Strict entity F1": figures.entities[AS_IT_IS],
        "Strict entity F1, unpunctuated": figures.entities[UNPUNCTUATED],
        "F1 of the places of pauses": figures.pauses,
    }
    results = [
        EvalResult("token-classification", *_SETS[name], "f1", round(f1, 3), metric_name=metric)
        for metric, by_set in metrics.items()
        for name, f1 in by_set.items()
    ]
    card.data = ModelCardData(**card.data.to_dict(), model_name=_NAME, eval_results=results)
    return card
