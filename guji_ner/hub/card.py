"""The model card, filled from a training run."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..configuration import RobertaForBMESTaggingConfig
from ..evaluation.report import escape, percent, score_report, table
from ..evaluation.scores import METRICS, Scores
from ..origin import BASE_TERMS, license_in, point_example_at
from ..pipeline_registration import TASK

# Never taken from the corpus, whose licence may forbid publishing it.
EXAMPLE = "元豐三年，蘇軾謫黃州。"
_MEDICAL_EXAMPLE = "太陽病，頭痛發熱，桂枝湯主之。"
_MEDICAL_TYPES = {"ZA", "ZD", "ZF", "ZP", "ZS", "ZZ"}
_METRIC_NAMES = {"precision": "precision", "recall": "recall", "f1": "F1"}


@dataclass(frozen=True)
class Adaptation:
    """What is said of a model that went on from a trained tagger."""

    added_types: list[str]
    summary: str  # whether it did better
    scored_in_trial: bool  # so the scores are not those of the saved weights
    recalibrated: bool


@dataclass(frozen=True)
class TrainingRecord:
    """What a run did. It is saved beside the card as training.json."""

    backbone: str
    backbone_is_local: bool
    data: dict[str, Any]
    settings: dict[str, Any]
    kept_epoch: float
    chosen_by_dev: bool
    history: list[dict[str, float]]
    scores: Scores | None
    versions: dict[str, str]
    teacher: dict[str, Any] | None = None  # of a student: its layers, width, scores and any name
    adaptation: Adaptation | None = None
    pause_f1: dict[str, float] | None = None  # "before" and "after" training, if it had that head


def build_card(
    config: RobertaForBMESTaggingConfig,
    training: TrainingRecord,
    folder: Path,
    license: str,
    base_terms: str = "",
) -> ModelCard:
    """card.md.jinja, filled in, under the metadata by which the Hub lists a model."""
    name = folder.resolve().name
    examples = _examples(config.entity_types)
    is_of_a_trial = training.adaptation and training.adaptation.scored_in_trial
    results = [
        EvalResult(
            task_type=TASK,
            task_name="Named Entity Recognition",
            dataset_type="custom",
            dataset_name=training.data["dev"],
            dataset_split="validation",
            metric_type=metric,
            metric_name=f"Strict entity {_METRIC_NAMES[metric]}",
            metric_value=round(training.scores[metric], 4),
        )
        for metric in METRICS
        if training.scores and not is_of_a_trial
    ]
    metadata = ModelCardData(
        language=["lzh"],
        license=license,
        library_name="transformers",
        pipeline_tag=TASK,
        # The Hub accepts only its own repositories here.
        base_model=None if training.backbone_is_local else training.backbone,
        tags=["guji-ner", "named-entity-recognition", "classical-chinese"],
        metrics=list(METRICS),
        model_name=name,
        eval_results=results or None,
        widget=[{"text": text} for text in examples],
    )
    settings = [[key, json.dumps(v, ensure_ascii=False)] for key, v in training.settings.items()]
    return ModelCard.from_template(
        metadata,
        template_path=str(Path(__file__).with_name("card.md.jinja")),
        name=escape(name),
        config=config,
        training=training,
        adaptation=training.adaptation,
        base_terms=base_terms and BASE_TERMS,
        base_license=license_in(base_terms),
        markdown=escape,
        location=json.dumps(folder.as_posix(), ensure_ascii=False),
        example=examples[0],
        report=training.scores and score_report(training.scores),
        comparison=training.teacher and student_beside_teacher(training),
        settings=table(["Setting", "Value"], settings, text_columns=2),
    )


def _examples(types: list[str]) -> list[str]:
    """Sentences in which a model of these types has something to find."""
    medical = _MEDICAL_TYPES.intersection(types)
    return [EXAMPLE] * (len(medical) < len(types)) + [_MEDICAL_EXAMPLE] * bool(medical)


def student_beside_teacher(training: TrainingRecord) -> str:
    """As a table. Without gold labels, the student's scores are its agreement."""
    sides = {
        "Student": {**training.settings, "scores": training.scores},
        "Teacher": training.teacher or {},
    }
    rows = [
        [name, side["layers"], side["width"]]
        + [percent(side["scores"][metric]) if side["scores"] else "" for metric in METRICS]
        for name, side in sides.items()
    ]
    scored = f"\n\nScored on {escape(training.data['dev'])}." if training.scores else ""
    return table(["Model", "Layers", "Width", "Precision", "Recall", "F1"], rows) + scored


def rewrite_card_for_export(path: Path, folder: Path, int8: bool) -> None:
    """Turn the card at `path`, if there is one, into that of its model's exported copy."""
    card = ModelCard.load(path) if path.exists() else ModelCard(f"# {escape(folder.name)}\n")
    notice = (
        f"This copy's encoder was exported to ONNX{' and quantised to int8' if int8 else ''}. "
        "It also needs `onnxruntime`, and cannot be trained. "
        "Any scores below were measured before the export."
    )
    if int8:
        card.data["eval_results"] = None  # the Hub would list them as this copy's
    title = re.search("(?m)^# .*\n", card.text)
    after_title = title.end() if title else 0
    text = f"{card.text[:after_title]}\n{notice}\n{card.text[after_title:]}"
    card.text = point_example_at(text, folder.as_posix())
    card.save(path)
