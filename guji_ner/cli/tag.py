"""Find the entities in files, folders or a piece of text."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from .. import __version__, bundled, formats
from ..documents.document import Document
from ..documents.name_lists import read_names, with_known_types
from ..errors import GujiNerError, as_user_error
from ..jobs.journal import stamp
from ..system.processes import Processes
from ..tags import DECODINGS
from . import batch
from .options import type_map, words
from .sharing import tag_files

_LISTS = {"names": "to favour", "force_names": "to tag everywhere", "forbid_names": "never to tag"}
_INCIDENTAL = ("inputs", "output", "into_folder", "overwrite", "device")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", type=Path, metavar="FILE|FOLDER")
    parser.add_argument("--text", help="tag this instead of files")
    parser.add_argument(
        "--model",
        default=str(bundled.FOLDER),
        help="a trained folder, or its name on the Hub (default: the bundled model)",
    )
    batch.configure(parser, (name for name in formats.WRITABLE if name != "text"))
    parser.add_argument("--decoding", choices=DECODINGS, help="default: the model's own")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one)")
    group = parser.add_argument_group("what to find (a list has one name a line, and maybe types)")
    for name, purpose in _LISTS.items():
        group.add_argument(
            f"--{name.replace('_', '-')}", action="append", default=[], type=Path, metavar="FILE",
            help=f"a list of names {purpose}",
        )  # fmt: skip
    group.add_argument(
        "--entity-types", nargs="+", action="extend", metavar="TYPE", help="decode with only these"
    )
    group.add_argument("--threshold", type=float, default=0.0, help="leave out lower scores")
    group.add_argument("--alternatives", action="store_true", help="list other likely readings")


def run(options: Namespace) -> None:
    if (options.text is None) == (not options.inputs):
        raise GujiNerError("give either files and folders or --text")
    if not 0 <= options.threshold <= 1:
        raise GujiNerError(f"--threshold must be from 0 to 1, not {options.threshold}")
    if any("\ud800" <= character <= "\udfff" for character in options.text or ""):
        raise GujiNerError("--text is not UTF-8; check the terminal's encoding")
    types = type_map(options)
    lists = {name: read_names(getattr(options, name), options.encoding) for name in _LISTS}
    processes = Processes()

    @cache
    def model() -> Any:  # not before the first input has been read: a refusal should be quick
        from ..characters import CharacterIds
        from ..hub.loading import load_pipeline
        from ..names import NameList
        from ..tagging import Tagger

        ner = load_pipeline(options.model, options.device or processes.device)
        known, ids = ner.model.config.entity_types, CharacterIds(ner.tokenizer)
        types.check(known)
        choices = {
            **{n: NameList(with_known_types(lists[n], known), n, ner.model, ids) for n in lists},
            "entity_types": options.entity_types and words(options.entity_types),
            "decoding": options.decoding,
            "alternatives": options.alternatives,
        }
        with as_user_error("bad options"):
            Tagger(ner.model, ids, **choices)
        return ner, choices | {"threshold": options.threshold, "show_progress": processes.rank == 0}

    def tag(documents: list[Document]) -> Iterator[Document]:
        ner, choices = model()
        from ..evaluation.predictions import predict

        return predict(ner.model, ner.tokenizer, documents, **choices)

    if options.inputs:
        job = batch.Job(options, keep_layout=True)
        tag_files(job, tag, types.changed, processes, _request(options, job.form))
    elif processes.rank == 0:
        tagged = map(types.changed, tag([Document(options.text, source="text")]))
        formats.write(tagged, batch.output_format(options), options.output, options.overwrite)


def _request(options: Namespace, form: str) -> list[Any]:
    """All that decides the results besides the inputs."""
    flags = {name: value for name, value in vars(options).items() if name not in _INCIDENTAL}
    folder = Path(bundled.located(options.model))
    model = [folder / "config.json", *sorted(folder.glob("model*"))]
    lists = (path for name in _LISTS for path in getattr(options, name))
    return [__version__, form, flags, *map(stamp, [*model, *lists])]
