"""One distillation, from a teacher and raw text to a folder that is ready for the Hub."""

import logging
import shutil
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..characters import CharacterIds, visible
from ..documents.document import Document
from ..documents.type_map import TypeMap
from ..evaluation.scores import running_text, score
from ..hub.card import TrainingRecord
from ..hub.loading import load_pipeline
from ..jobs.finding import tag_documents
from ..modeling import RobertaForBMESTagging
from ..origin import public_name
from ..system.processes import require_one
from ..training.folder import RunFolder
from ..training.starting_model import starting_model
from ..training.training_run import TrainingRun, describe_data
from .lessons import Corpora, plan_distillation
from .soft_labels import SoftLabelExamples, StudentTrainer
from .student import StudentSize, new_student
from .teacher import Teacher

logger = logging.getLogger(__name__)


def distill(
    name: str,
    corpora: Corpora,
    type_map: TypeMap,
    student: StudentSize | str,
    overrides: Mapping[str, Any],
    folder: RunFolder,
    cache: Path | None,
    license: str,
) -> TrainingRecord:
    """Teach a student from the model `name`. An interrupted call resumes when it is made again.

    `student` is the size of a new encoder, or the name of a backbone.
    """
    require_one("distillation")
    teacher = Teacher(load_pipeline(name, "cpu" if overrides.get("use_cpu") else None))
    backbone = student if isinstance(student, str) else None
    plan, for_teacher = plan_distillation(name, teacher, backbone, corpora, type_map, overrides)
    if isinstance(student, str):
        run = TrainingRun(plan, folder, teacher=teacher.fingerprint)
        model, tokenizer = starting_model(plan)
        plan = plan.within(model.config)
    else:
        run = TrainingRun(plan, folder, **asdict(student), teacher=teacher.fingerprint)
        model, tokenizer = new_student(teacher, student, plan.settings, running_text(plan.windows))
    model.origins += teacher.model.origins
    if teacher.model.config.pause_marks and not model.config.pause_marks:
        logger.warning("a student learns only the teacher's entities, so it will find no pauses")
    ids = CharacterIds(tokenizer)
    data = describe_data(plan, ids)

    run.claim()
    own_cache = folder.path / ".teacher"
    soft_labels = teacher.log_probabilities(
        [visible(document.text) for document in for_teacher],
        cache or own_cache,
        show_progress=not run.arguments.disable_tqdm,
    )
    examples = SoftLabelExamples(
        plan.windows, ids, model.config, plan.settings.drop_punctuation, soft_labels
    )
    trainer = StudentTrainer(
        model, tokenizer, run.arguments, examples, plan.dev, plan.settings.head_rate
    )
    best_epoch = run.learn(trainer)

    model.half().float()  # so that the scores are those of the weights as saved
    record = run.record(trainer, best_epoch, data)
    described = _describe(teacher, plan.dev if corpora.dev else [])
    if backbone:  # otherwise the record has the teacher as its backbone
        described["name"] = public_name(name)
    record = replace(record, teacher=described, settings=record.settings | _size(model))
    halved = {k: v.half() if v.is_floating_point() else v for k, v in model.state_dict().items()}
    run.save(trainer, record, license, halved)
    shutil.rmtree(own_cache, ignore_errors=True)
    return record


def _describe(teacher: Teacher, gold: list[Document]) -> dict[str, Any]:
    scores = score(gold, list(tag_documents(gold, teacher.pipeline.tagger()))) if gold else None
    return {**_size(teacher.model), "scores": scores}


def _size(model: RobertaForBMESTagging) -> dict[str, int]:
    encoder = model.config.encoder_config
    return {"layers": encoder.num_hidden_layers, "width": encoder.hidden_size}
