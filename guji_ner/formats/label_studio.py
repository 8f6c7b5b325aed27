"""Label Studio's tasks: predictions with scores out, annotations in. Offsets are code points."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from xml.sax.saxutils import quoteattr

from ..documents.document import Document
from ..documents.marks import Span
from ..documents.source import Source
from ..errors import GujiNerError
from ..tables.as_written import passage_keys
from .json_records import Record, as_type, first_record, records
from .jsonl import from_record

logger = logging.getLogger(__name__)

# What a task has in place of its text if the project loads that from a file or from storage.
_ADDRESS = re.compile(
    r"(/data/|/storage-data/|/tasks/\d|upload/|[a-z][\w+-]*://)[^\n。，]*"
    r"|[^\n。，]+\.(?i:txt|xml|html?|pdf|png|jpe?g|tiff?)"
)
_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


@dataclass
class _Answer:
    """One annotation or prediction of a task."""

    regions: list[Record]
    other_results: int
    rank: tuple[bool, int]  # the ground truth comes before all others, and then the newest


@dataclass
class _Task:
    number: int  # stands in messages where other formats have a line
    data: Record
    annotations: list[_Answer] = field(default_factory=list)
    predictions: list[_Answer] = field(default_factory=list)
    prediction_ids: int = 0


def recognise(source: Source) -> bool:
    task = first_record(source)
    if "spans" in task:
        return False
    is_minimal = "annotation_id" in task or any(map(_holds_regions, task.values()))
    return is_minimal or (isinstance(task.get("data"), dict) and "text" not in task)


def has_annotations(source: Source) -> bool:
    return any(task.annotations for task in _tasks(source))


def read(source: Source) -> list[Document]:
    """One document for each annotated task. Predictions count only where no task is annotated."""
    tasks = _tasks(source)
    reviewed = any(task.annotations for task in tasks)
    if source.labelled and not reviewed and not any(task.predictions for task in tasks):
        raise GujiNerError(f"{source.name}: no task has an annotation")
    text_key = _text_key(tasks, source.name)
    documents = []
    unread: Counter[str] = Counter()
    for task in tasks:
        answers = task.annotations if reviewed else task.predictions
        if reviewed and not answers:  # taken as it is, it would teach that its text has no entity
            unread["tasks without an annotation"] += 1
            continue
        regions = []
        if answers:
            chosen = max(reversed(answers), key=lambda answer: answer.rank)
            regions = chosen.regions
            unread["further annotations of a task"] += len(answers) - 1
            unread["results that are not labels"] += chosen.other_results
        if not reviewed:
            unread["predictions, of which the export has only the ids,"] += task.prediction_ids
        documents.append(_document(task, text_key, regions, source.name, reviewed))
    if not reviewed and any(document.spans for document in documents):
        logger.warning("%s has no annotations; reading its unreviewed predictions", source.name)
    for what, count in unread.items():
        if count:
            logger.warning("%s: %d %s are not read", source.name, count, what)
    return documents


def _tasks(source: Source) -> list[_Task]:
    """JSON-MIN repeats a task for each of its annotations, and these are gathered again."""
    tasks: list[_Task] = []
    by_content: dict[str, _Task] = {}
    for number, record in records(source):
        where = f"{source.name}:{number}"
        if not isinstance(record, dict):
            raise _not_a_task(where, "it is no JSON object")
        if isinstance(record.get("data"), dict):
            tasks.append(_full_task(record, number, where))
            continue
        task = _minimal_task(record, number, where)
        first = task
        if "id" in record and record.get("annotation_id"):
            strings = {k: v for k, v in task.data.items() if isinstance(v, str)}
            content = [record["id"], *(v for k, v in strings.items() if k not in _BOOKKEEPING)]
            first = by_content.setdefault(json.dumps(content), task)
        if first is task:
            tasks.append(task)
        else:
            if task.annotations[0].rank >= max(answer.rank for answer in first.annotations):
                first.data = task.data  # which names the annotator
            first.annotations += task.annotations
    return tasks


def _full_task(record: Record, number: int, where: str) -> _Task:
    annotations = record.get("annotations") or record.get("completions") or []  # before version 1
    predictions = record.get("predictions") or []
    if not isinstance(annotations, list) or not isinstance(predictions, list):
        raise _not_a_task(where, "its annotations and predictions must be lists")
    task = _Task(number, record["data"])
    for annotation in annotations:
        if not isinstance(annotation, dict):
            raise _not_a_task(where, "it has only the ids of its annotations")
        if not annotation.get("was_cancelled") and not annotation.get("skipped"):
            task.annotations.append(_answer(annotation, where))
    task.predictions = [_answer(each, where) for each in predictions if isinstance(each, dict)]
    task.prediction_ids = len(predictions) - len(task.predictions)
    return task


def _minimal_task(record: Record, number: int, where: str) -> _Task:
    """JSON-MIN has the data beside the regions, which stand under the name of their control."""
    data = {key: value for key, value in record.items() if not _holds_regions(value)}
    if data.get("label") == []:
        del data["label"]
    values = [value for key in record if key not in data for value in record[key]]
    task = _Task(number, data)
    if values or record.get("annotation_id"):
        results = [{"type": "labels", "value": value} for value in values]
        annotation = {"id": record.get("annotation_id"), "result": results}
        task.annotations.append(_answer(annotation, where))
    return task


def _holds_regions(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(v, dict) and "labels" in v for v in value)


def _answer(record: Record, where: str) -> _Answer:
    results = record.get("result")
    if not isinstance(results, list) or not all(isinstance(each, dict) for each in results):
        raise _not_a_task(where, 'an annotation or prediction has no list of objects in "result"')
    regions = [result for result in results if result.get("type") == "labels"]
    if not all(isinstance(region.get("value"), dict) for region in regions):
        raise _not_a_task(where, 'a region has no "value"')
    number = record["id"] if isinstance(record.get("id"), int) else 0
    return _Answer(regions, len(results) - len(regions), (bool(record.get("ground_truth")), number))


def _not_a_task(where: str, cause: str) -> GujiNerError:
    return GujiNerError(f"{where}: not a text task in Label Studio's JSON export: {cause}")


def _text_key(tasks: Sequence[_Task], name: str) -> str:
    """The export does not say which of the data was labelled: `text`, or else the one that fits."""
    if not tasks or "text" in tasks[0].data:
        return "text"
    keys = [k for k, v in tasks[0].data.items() if isinstance(v, str) and k not in _BOOKKEEPING]
    fitting = keys
    if len(keys) > 1:
        fitting = [key for key in keys if all(_regions_fit(task, key) for task in tasks)]
    if len(fitting) != 1:
        raise GujiNerError(
            f"{name}:{tasks[0].number}: cannot tell the task's text among its data "
            f'({", ".join(tasks[0].data) or "none"}); it should be under "text"'
        )
    return fitting[0]


def _regions_fit(task: _Task, key: str) -> bool:
    text = task.data.get(key)
    if not isinstance(text, str):
        return False
    values = [r["value"] for answer in task.annotations + task.predictions for r in answer.regions]
    return all(_quotes(value, text) for value in values)


def _quotes(value: Record, text: str) -> bool:
    """Whether a region's own copy of its text, if it has one, is what stands at its offsets."""
    start, end, quoted = value.get("start"), value.get("end"), value.get("text")
    if not isinstance(start, int) or not isinstance(end, int) or not quoted:
        return True
    found = text[start:end]
    # The editor writes a line break in the copy as a backslash and an n.
    unbroken = str(quoted).replace("\\n", "")
    return quoted == found or unbroken.split() == found.replace("\n", "").split()


def _document(
    task: _Task, text_key: str, regions: Sequence[Record], name: str, reviewed: bool
) -> Document:
    where = f"{name}:{task.number}"
    data = dict(task.data)
    text = data.pop(text_key, None)
    if not isinstance(text, str):
        raise GujiNerError(f'{where}: the task has no text under "{text_key}"')
    if _ADDRESS.fullmatch(text):
        raise GujiNerError(
            f"{where}: the task has the text's address, {text[:80]}, and not the text. Nothing is "
            f'fetched: put the text itself under "{text_key}"'
        )
    spans = []
    for region in regions:
        value = region["value"]
        start, end, labels = value.get("start"), value.get("end"), value.get("labels")
        if not isinstance(labels, list) or len(labels) != 1:
            raise GujiNerError(f"{where}: a region needs one label, not {labels}")
        if not _quotes(value, text):
            raise GujiNerError(
                f"{where}: span {start}-{end} covers {text[start:end]!r}, not {value['text']!r}"
            )
        span = {"start": start, "end": end, "label": as_type(labels[0])}
        if not reviewed and "score" in region:
            span["score"] = region["score"]
        spans.append(span)
    return from_record({**data, "text": text, "spans": spans}, name, task.number, labelled=True)


def write(documents: Iterable[Document]) -> Iterator[str]:
    """Tasks with predictions, and in the log the labelling interface that fits them."""
    types = set()
    yield "["
    for index, document in enumerate(d for d in documents if d.text.strip()):
        results = [_result(document, span, n) for n, span in enumerate(document.spans, 1)]
        prediction: Record = {"model_version": "guji-ner", "result": results}
        scores = [span.score for span in document.spans if span.score is not None]
        if scores:
            prediction["score"] = min(scores)  # sorted by this, the most doubtful tasks come first
        task = {
            "data": {**passage_keys(document), "text": document.text},
            "predictions": [prediction],
        }
        yield ("," if index else "") + "\n" + json.dumps(task, ensure_ascii=False)
        types |= {span.label for span in document.spans}
    yield "\n]\n"
    labels = "".join(f"<Label value={quoteattr(label)}/>" for label in sorted(types))
    logger.info(
        'labelling interface: <View><Labels name="label" toName="text">%s</Labels>'
        '<Text name="text" value="$text"/></View>',
        labels,
    )


def _result(document: Document, span: Span, number: int) -> Record:
    result: Record = {
        "id": f"e{number}",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {
            "start": span.start,
            "end": span.end,
            "text": document.text[span.start : span.end],
            "labels": [span.label],
        },
    }
    if span.score is not None:
        result["score"] = span.score
    return result
