"""Describe a labelled corpus: sizes, types, ill-formed runs, inconsistencies, overlap with dev."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from ..bundled import located
from ..documents.source import load
from ..documents.variants import coverage
from ..errors import as_user_error
from ..evaluation.audit import audit, audit_report
from ..evaluation.report import as_json
from ..evaluation.scores import running_text
from ..formats import LABELLED, read_labelled
from ..formats.folders import find_files
from ..jobs.reading import FileReader
from ..system.outputs import output_file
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
    corpus_files, dev_files = find_files(options.inputs), find_files(options.dev)
    count = len(corpus_files) + len(dev_files)
    read = partial(read_labelled, form=options.source_format, encoding=options.encoding)
    reader = FileReader(read, goes_on=count > 1)
    corpus, dev = type_map(options).apply(reader.all(corpus_files), reader.all(dev_files))

    found = audit(corpus, dev)
    if options.vocabulary:
        found["coverage"] = _coverage(options.vocabulary, running_text(corpus))
    report = as_json(found) if options.json else audit_report(found)
    with output_file(options.output, options.overwrite) as stream:
        print(report, file=stream)
    reader.raise_if_any_failed(count)


def _coverage(name: str, text: str) -> dict[str, Any]:
    """`name` is a vocab.txt, which needs no torch, or a backbone."""
    if Path(name).is_file():
        return coverage(set(load(Path(name)).lines), Counter(text))
    from ..hub.loading import require_folder_or_repository
    from ..hub.tokenizer import character_tokenizer, count_characters

    with as_user_error(f"cannot load the vocabulary of {name}"):
        require_folder_or_repository(name)
        tokenizer = character_tokenizer(located(name))
    return coverage(tokenizer.get_vocab(), count_characters(tokenizer, text))
