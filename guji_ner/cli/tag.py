"""Find the entities in files, folders or a piece of text."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..corpus import formats
from ..corpus.document import Document
from ..errors import GujiNerError
from ..tags import DECODINGS
from . import batch
from .options import type_map


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", type=Path, metavar="FILE|FOLDER")
    parser.add_argument("--text", help="tag this instead of files")
    parser.add_argument("--model", required=True, help="a trained folder, or its name on the Hub")
    batch.configure(parser, (name for name in formats.WRITABLE if name != "text"))
    parser.add_argument("--decoding", choices=DECODINGS, help="default: the model's own")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")


def run(options: Namespace) -> None:
    if (options.text is None) == (not options.inputs):
        raise GujiNerError("give either files and folders or --text")
    types = type_map(options)

    @cache
    def model() -> Any:  # not before the first input has been read: a refusal should be quick
        from ..hub.loading import load_pipeline

        ner = load_pipeline(options.model, options.device)
        types.check(ner.model.config.entity_types)
        return ner

    def tag(documents: list[Document]) -> Iterator[Document]:
        ner = model()
        from ..evaluation.predictions import predict

        return map(
            types.changed, predict(ner.model, ner.tokenizer, documents, decoding=options.decoding)
        )

    if options.inputs:
        batch.process(options, tag, keep_layout=True)
    elif any("\ud800" <= character <= "\udfff" for character in options.text):
        raise GujiNerError("--text is not UTF-8; check the terminal's encoding")
    else:
        tagged = tag([Document(options.text, source="text")])
        formats.write(tagged, batch.output_format(options), options.output, options.overwrite)
