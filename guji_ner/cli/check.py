"""Describe a labelled corpus: sizes, types, ill-formed runs, inconsistencies, overlap with dev."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from ..bundled import located
from ..documents.document import Document
from ..documents.passages import passages
from ..documents.source import load
from ..documents.variants import coverage
from ..errors import as_user_error
from ..evaluation.audit import audit, audit_report
from ..evaluation.report import as_json
from ..evaluation.scores import running_text
from ..formats import READABLE, read_file, require_text
from ..formats.folders import find_files
from ..jobs.file_reader import FileReader
from ..system.outputs import output_file
from .options import add_input, add_type_flags, check_output, type_map
from .plain_flags import add_output, report_format


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", type=Path, metavar="FILE|FOLDER")
    parser.add_argument("--dev", nargs="+", type=Path, default=[], metavar="FILE|FOLDER")
    parser.add_argument(
        "--vocabulary",
        metavar="BACKBONE|vocab.txt",
        help="report its coverage of the characters; the text then needs no labels",
    )
    parser.add_argument("--json", action="store_true", help="give JSON, with complete lists")
    add_input(parser, READABLE)
    add_output(parser)
    add_type_flags(parser)


def run(options: Namespace) -> None:
    corpus_files, dev_files = find_files(options.inputs), find_files(options.dev)
    count = len(corpus_files) + len(dev_files)
    check_output(options, [*corpus_files, *dev_files])
    form = report_format(options, "json" if options.json else None, "json")

    def read(path: Path) -> list[Document]:
        # The text whose characters one wants to check is the one that is yet to be labelled.
        labelled = not options.vocabulary
        documents = read_file(path, options.source_format, options.encoding, labelled=labelled)
        return require_text(passages(documents), str(path))

    reader = FileReader(read, goes_on=count > 1)
    corpus, dev = type_map(options).apply(reader.all(corpus_files), reader.all(dev_files))

    found = audit(corpus, dev)
    if options.vocabulary:
        found["coverage"] = _coverage(options.vocabulary, running_text(corpus))
    report = as_json(found) if form == "json" else audit_report(found)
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
