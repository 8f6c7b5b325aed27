"""Label Studio's tasks: predictions with scores out, annotations in. Offsets are code points."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from xml.sax.saxutils import quoteattr

from ..documents.document import Document
from ..documents.source import Source
from ..errors import GujiNerError
from .jsonl import from_record, parse_json

logger = logging.getLogger(__name__)


def recognise(task: Any) -> bool:
    if not isinstance(task, dict) or "spans" in task:
        return False
    regions = task.get("label")
    minimal = isinstance(regions, list) and any(
        isinstance(r, dict) and "labels" in r for r in regions
    )
    return (
        minimal
        or "annotation_id" in task
        or (isinstance(task.get("data"), dict) and "text" not in task)
    )


def read(source: Source) -> list[Document]:
    """A task's number stands where other formats have a line number."""
    tasks = parse_json(source.text, source.name, 1)
    documents: list[Document] = []
    unread: Counter[str] = Counter()
    number = 1
    try:
        tasks = [_in_full(task) for task in (tasks if isinstance(tasks, list) else [tasks])]
        reviewed = any(map(_annotations, tasks))
        if not reviewed and not any(task.get("predictions") for task in tasks) and source.labelled:
            raise GujiNerError(f"{source.name}: no task has an annotation")
        for number, task in enumerate(tasks, 1):
            answers = (
                _annotations(task) if reviewed else task.get("predictions") or [{"result": []}]
            )
            if not answers:  # taken as it is, it would teach that its text has no entity
                unread["tasks without an annotation"] += 1
                continue
            unread["further annotations of a task"] += len(answers) - 1
            results = max(reversed(answers), key=lambda a: bool(a.get("ground_truth")))["result"]
            regions = [result for result in results if result["type"] == "labels"]
            unread["results that are not labels"] += len(results) - len(regions)
            documents.append(_document(task["data"], regions, source.name, number, reviewed))
    except GujiNerError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise GujiNerError(
            f"{source.name}:{number}: not a text task in Label Studio's JSON export ({error!r})"
        ) from None
    if not reviewed and any(document.spans for document in documents):
        logger.warning("%s has no annotations; reading its unreviewed predictions", source.name)
    for what, count in (+unread).items():
        logger.warning("%s: %d %s are not read", source.name, count, what)
    return documents


def _in_full(task: dict[str, Any]) -> dict[str, Any]:
    """The JSON-MIN export has the data and the regions side by side."""
    if "data" in task:
        return task
    data = dict(task)
    results = [{"type": "labels", "value": value} for value in data.pop("label", [])]
    return {
        "data": data,
        "annotations": [{"result": results}] if results or data.get("annotation_id") else [],
    }


def _annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    return [each for each in task.get("annotations") or [] if not each.get("was_cancelled")]


def _document(
    data: dict[str, Any], regions: list[dict[str, Any]], name: str, number: int, reviewed: bool
) -> Document:
    spans = []
    for region in regions:
        value = region["value"]
        if len(value["labels"]) != 1:
            raise GujiNerError(f"{name}:{number}: a region needs one label, not {value['labels']}")
        fields = {"start": value["start"], "end": value["end"], "label": value["labels"][0]}
        if not reviewed and "score" in region:
            fields["score"] = region["score"]
        spans.append(fields | {"quoted": value.get("text")})
    document = from_record({**data, "spans": spans}, name, number, labelled=True)
    checked = []
    for span in document.spans:
        extra, found = dict(span.extra), document.text[span.start : span.end]
        quoted = extra.pop("quoted") or found
        if quoted != found and quoted.replace("\\n", "").split() != found.replace("\n", "").split():
            raise GujiNerError(
                f"{name}:{number}: span {span.start}-{span.end} covers {found!r}, not {quoted!r}"
            )
        checked.append(replace(span, extra=extra))
    return replace(document, spans=tuple(checked))


def write(documents: Iterable[Document]) -> Iterator[str]:
    types = set()
    yield "["
    for index, document in enumerate(d for d in documents if d.text.strip()):
        results = [
            {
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
                **({} if span.score is None else {"score": span.score}),
            }
            for number, span in enumerate(document.spans, 1)
        ]
        prediction: dict[str, Any] = {"model_version": "guji-ner", "result": results}
        if scores := [span.score for span in document.spans if span.score is not None]:
            prediction["score"] = min(scores)  # sorted by this, the most doubtful tasks come first
        task = {"data": {**document.extra, "text": document.text}, "predictions": [prediction]}
        yield ("," if index else "") + "\n" + json.dumps(task, ensure_ascii=False)
        types |= {span.label for span in document.spans}
    yield "\n]\n"
    labels = "".join(f"<Label value={quoteattr(label)}/>" for label in sorted(types))
    logger.info(
        'labelling interface: <View><Labels name="label" toName="text">%s</Labels>'
        '<Text name="text" value="$text"/></View>',
        labels,
    )
