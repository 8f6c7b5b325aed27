"""One distillation, from a teacher and raw text to a folder that is ready for the Hub."""

import shutil
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..characters import CharacterIds, visible
from ..documents.document import Document
from ..documents.marking import only_marked
from ..documents.tagging import tag_documents
from ..documents.type_map import TypeMap
from ..errors import GujiNerError
from ..evaluation.scores import running_text, score
from ..hub.card import Training
from ..hub.loading import load_pipeline
from ..system.processes import require_one
from ..training.folder import RunFolder
from ..training.steps import TrainingRun, describe
from .lessons import Lessons, StudentTrainer
from .plan import Corpora, make_plan
from .student import Size, new_student
from .teacher import Teacher


def distill(
    name: str,
    corpora: Corpora,
    type_map: TypeMap,
    size: Size,
    overrides: Mapping[str, Any],
    folder: RunFolder,
    cache: Path | None,
    license: str,
) -> Training:
    """A call that was interrupted resumes when it is made again."""
    require_one("distillation")
    if Path(name).resolve() == folder.path.resolve():
        raise GujiNerError("the student needs a folder other than its teacher's")
    teacher = Teacher(load_pipeline(name, "cpu" if overrides.get("use_cpu") else None))
    plan, passages = make_plan(name, teacher, corpora, type_map, overrides)
    run = TrainingRun(plan, folder, **asdict(size), teacher=teacher.fingerprint)
    model, tokenizer = new_student(teacher, size, plan.settings, running_text(plan.sentences))
    ids = CharacterIds(tokenizer)
    data = describe(plan.sentences, ids, plan.dev_name)

    run.claim()
    own_cache, texts = folder.path / ".teacher", [visible(passage.text) for passage in passages]
    taught = teacher.log_probabilities(texts, cache or own_cache, not run.arguments.disable_tqdm)
    lessons = Lessons(plan.sentences, ids, model.config, plan.settings.drop_punctuation, taught)
    trainer = StudentTrainer(model, tokenizer, run.arguments, lessons, plan.dev)
    kept = run.learn(trainer)

    model.half().float()  # so that the scores are those of the weights as saved
    training = run.record(trainer, kept, data)
    training = replace(training, teacher=_describe(teacher, plan.dev if corpora.dev else []))
    halved = {k: v.half() if v.is_floating_point() else v for k, v in model.state_dict().items()}
    run.save(trainer, training, license, halved)
    shutil.rmtree(own_cache, ignore_errors=True)
    return training


def _describe(teacher: Teacher, dev: list[Document]) -> dict[str, Any]:
    encoder, scores = teacher.model.config.encoder_config, None
    if dev:
        predicted = list(tag_documents(dev, teacher.pipeline.tagger()))
        scores = score(only_marked(dev, dev), only_marked(dev, predicted))
    return {"layers": encoder.num_hidden_layers, "width": encoder.hidden_size, "scores": scores}
