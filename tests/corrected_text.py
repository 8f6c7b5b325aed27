"""Tagged files to correct, corrections as the page saves them, and a way to see the result."""

import csv
import io
import json
from dataclasses import replace

from marked_text import book

import guji_ner
from guji_ner.documents.passages import passages
from guji_ner.documents.running_text import RunningText


def predicted(text, path):
    """Saves marked text as a model would have tagged it."""
    documents = [
        replace(d, spans=tuple(replace(span, extra={"score": 0.75}) for span in d.spans))
        for d in book(text)
    ]
    guji_ner.write(documents, path)
    return path


def saved_by_page(tagged, path, entities=(), rejected=(), checked=(), file=None):
    """An entity is its name, its type and perhaps keys. A name stands for its first occurrence."""
    text = RunningText(guji_ner.read(tagged))

    def stretch(name):
        start = text.text.index(name)
        return {"start": start, "end": start + len(name), "name": name}

    record = {
        "file": file or tagged.name,
        "fingerprint": text.fingerprint,
        "entities": [
            stretch(name) | {"label": label} | dict(*keys) for name, label, *keys in entities
        ],
        "rejected": list(map(stretch, rejected)),
        "checked": list(map(stretch, checked)),
    }
    content = {"format": "guji-ner corrections", "format_version": 1, "texts": [record]}
    path.write_text(json.dumps(content, ensure_ascii=False), "utf-8")
    return path


def shown(documents):
    """Each entity as name/type, with ! if a person decided on it."""
    return " ".join(
        f"{passage.text[span.start : span.end]}/{span.label}{'!' * span.is_decided}"
        for passage in passages(documents)
        for span in passage.spans
    )


def verdicts(documents):
    return [(v.kind, p.text[v.start : v.end]) for p in passages(documents) for v in p.verdicts]


def rows_of(documents, tmp_path):
    guji_ner.write(documents, tmp_path / "made.csv", overwrite=True)
    with (tmp_path / "made.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def saved(rows, path, encoding="utf-8", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(
        text, dict.fromkeys(key for row in rows[::-1] for key in row), **dialect
    )
    writer.writeheader()
    writer.writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def said(saved):
    """What the content of a corrections file says, but for its withdrawals."""
    decisions = (each for text in saved["texts"] for each in text["decisions"])
    return {
        f"{d['words']} {d['about']} {d['value']}" for d in decisions if d["about"] != "withdrawn"
    }
