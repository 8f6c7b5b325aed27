"""Describe a labelled corpus: sizes, types, ill-formed runs, inconsistencies, overlap with dev."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from ..bundled import located
from ..documents.source import load
from ..documents.variants import coverage
from ..errors import as_user_error
from ..evaluation.audit import audit, audit_report
from ..evaluation.scores import running_text
from ..formats import LABELLED, read_labelled
from ..formats.folders import find_files
from ..system.outputs import output_file
from .batch import Reading
from .options import add_input, add_output, add_type_flags, type_map


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE|FOLDER")
    parser.add_argument("--dev", nargs="+", type=Path, default=[], metavar="FILE|FOLDER")
    parser.add_argument(
        "--vocabulary", metavar="BACKBONE|vocab.txt", help="report its coverage of the characters"
    )
    parser.add_argument("--json", action="store_true", help="give JSON, with complete lists")
    add_input(parser, LABELLED)
    add_output(parser)
    add_type_flags(parser)


def run(options: Namespace) -> None:
    parts = find_files(options.inputs), find_files(options.dev)
    count = sum(map(len, parts))
    reading = Reading(
        lambda path: read_labelled(path, options.source_format, options.encoding), count > 1
    )
    corpus, dev = type_map(options).apply(
        *([d for file in reading(p) for d in file] for p in parts)
    )
    found = audit(corpus, dev)
    if options.vocabulary:
        found["coverage"] = _coverage(options.vocabulary, running_text(corpus))
    with output_file(options.output, options.overwrite) as stream:
        print(
            json.dumps(found, ensure_ascii=False, indent=2)
            if options.json
            else audit_report(found),
            file=stream,
        )
    reading.finish(count)


def _coverage(name: str, text: str) -> dict[str, Any]:
    if Path(name).is_file():
        return coverage(set(load(Path(name)).lines), Counter(text))
    from ..hub.loading import require_folder_or_repository
    from ..hub.tokenizer import character_tokenizer, count_characters

    with as_user_error(f"cannot load the vocabulary of {name}"):
        require_folder_or_repository(name)
        tokenizer = character_tokenizer(located(name))
    return coverage(tokenizer.get_vocab(), count_characters(tokenizer, text))
