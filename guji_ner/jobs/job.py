"""The input files of a piece of work, the output that each goes to, and the way between them."""

import logging
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from .. import formats
from ..documents.document import Document
from ..documents.source import suffix
from ..errors import GujiNerError
from ..formats.folders import find_files, with_companions
from ..formats.tei import CANNOT_JOIN
from ..resolution.scope import IS_LINE, are_tagged_lines
from ..system.outputs import check_writable, refuse_inputs
from .reading import FileReader

logger = logging.getLogger(__name__)

Step = Callable[[Iterable[Document]], Iterable[Document]]
"""From the documents of one file to the same documents, changed."""


def apply_steps(documents: Iterable[Document], steps: Iterable[Step]) -> Iterable[Document]:
    for step in steps:
        documents = step(documents)
    return documents


class Job:
    """Making one finds the files, and refuses what is bound to fail, before any long work.

    Args:
        output: A file for all inputs, a folder for one result each, or None for standard output.
        form: The format to write. By default the suffix of `output` tells, and else it is jsonl.
        into_folder: `output` is a folder, even if it is yet to be made and looks like a file.
        for_tagging: Each result names its file, by which `resolve` knows what is one text, and a
            column file that is written as one again keeps its blank lines.
        other_inputs: Further files that the work reads, such as name lists. None may be an output.
    """

    def __init__(
        self,
        inputs: Sequence[Path],
        output: Path | None,
        form: str | None,
        *,
        source_format: str | None = None,
        encoding: str | None = None,
        overwrite: bool = False,
        into_folder: bool = False,
        for_tagging: bool = False,
        other_inputs: Iterable[Path] = (),
    ) -> None:
        if form is not None and form not in formats.WRITABLE:
            choices = ", ".join(formats.WRITABLE)
            raise GujiNerError(f"cannot write the format {form!r}; choose from {choices}")
        self.output = output
        self.source_format = source_format
        self.encoding = encoding
        self.overwrite = overwrite

        names = find_files(inputs, output)
        self.files = list(names)
        self.has_several = len(names) > 1 or any(path.is_dir() for path in inputs)
        self.into_folder = output is not None and (into_folder or self._is_folder(output, form))
        if output is not None and not self.into_folder:
            refuse_inputs([output], with_companions(self.files))  # whatever its suffix is
            form = form or formats.format_or_default(output)
        self.form = form or formats.format_for(output) or "jsonl"
        self.names_files = self.has_several or (for_tagging and self.form == "jsonl")
        self.keep_layout = for_tagging and self.form == "conll"

        self.inputs_by_target: dict[Path | None, list[Path]] = {output: self.files}
        if output is not None and self.into_folder:
            self.inputs_by_target = _one_target_each(names, output, self.form)
        elif self.form == "tei" and len(names) > 1 and any(map(_is_tei, names)):
            raise GujiNerError(CANNOT_JOIN)
        outputs = [
            f for target in self.inputs_by_target for f in formats.targets(target, self.form)
        ]
        refuse_inputs(outputs, [*with_companions(self.files), *other_inputs])

    def run(self, *steps: Step) -> None:
        """Read each file, apply the steps to it, and write it."""

        def result(path: Path, documents: list[Document]) -> Iterable[Document]:
            if self.has_several:
                logger.info("%s", path)
            return apply_steps(documents, steps)

        self.check_targets()
        reader = FileReader(self.read, goes_on=self.has_several)
        for target, paths in self.inputs_by_target.items():
            self.write(target, (result(path, documents) for path, documents in reader.each(paths)))
        reader.raise_if_any_failed(len(self.files))

    def check_targets(self, replaceable: Container[Path | None] = ()) -> None:
        """Refuse now any output that exists and may not be replaced."""
        may_exist = self.overwrite or bool(formats.FORMATS[self.form].update)
        for target in self.inputs_by_target:
            for file in formats.targets(target, self.form):
                check_writable(file, may_exist or target in replaceable)

    def read(self, path: Path) -> list[Document]:
        """Where that is needed, each document is told which file it came from."""
        documents = formats.read_file(
            path, self.source_format, self.encoding, keep_layout=self.keep_layout
        )
        if all(d.is_blank or (d.edition and not d.edition.passages) for d in documents):
            logger.warning("%s holds no text", path)
        holds_keys = formats.Content.TEXT_KEYS in formats.FORMATS[self.form].holds
        if not self.names_files or not holds_keys:
            return documents
        keys = {"file": path.as_posix()} | ({IS_LINE: True} if are_tagged_lines(documents) else {})
        return [replace(d, extra={**keys, **d.extra}) for d in documents]

    def write(
        self, target: Path | None, files: Iterator[Iterable[Document]], replaceable: bool = False
    ) -> bool:
        """Whether there was anything to write. If no input could be read, no output is made."""
        first = next(files, None)
        if first is None:
            return False
        documents = chain(first, chain.from_iterable(files))
        formats.write(documents, self.form, target, self.overwrite or replaceable)
        return True

    def _is_folder(self, output: Path, form: str | None) -> bool:
        row = formats.FORMATS[form or "jsonl"]
        makes_several_files = (self.has_several and not row.gathers) or bool(row.write_pair)
        return output.is_dir() or (makes_several_files and not output.suffix)


def _is_tei(path: Path) -> bool:
    return formats.SUFFIXES.get(suffix(path)) == "tei"


def _one_target_each(
    names: dict[Path, Path], folder: Path, form: str
) -> dict[Path | None, list[Path]]:
    """Each result stands in `folder` where its input stood in the folder that it was found in."""
    row = formats.FORMATS[form]
    if row.gathers:
        raise GujiNerError(f"{form} gathers all inputs in one file, but {folder} is a folder")
    inputs: dict[Path | None, list[Path]] = {}
    for path, name in names.items():
        unzipped = name.with_suffix("") if name.suffix.lower() == ".gz" else name
        target = (folder / unzipped).with_suffix(row.suffix)
        if target in inputs:
            raise GujiNerError(f"{inputs[target][0]} and {path} would both be written to {target}")
        inputs[target] = [path]
    return inputs
