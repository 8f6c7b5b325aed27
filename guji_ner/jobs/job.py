"""The input files of a piece of work, the output that each goes to, and the way between them."""

import logging
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path

from .. import formats
from ..documents.document import Document, by_origin
from ..documents.source import suffix
from ..errors import GujiNerError
from ..formats.folders import find_files, with_companions
from ..formats.tei import CANNOT_JOIN
from ..system.outputs import check_writable, refuse_inputs
from .file_reader import FileReader
from .inputs import Inputs
from .parts import Cutter, Part, Shard
from .targets import one_target_each, targets_of_held_files, with_shard_name

logger = logging.getLogger(__name__)

_RECORDS = ("jsonl", "parquet")

Step = Callable[[Iterable[Document]], Iterable[Document]]
"""From the documents of one file, or of a part of a long one, to the same documents, changed."""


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
        cutter: Where a long input may be cut into parts.
        shard: The share of the files, or of one file's documents, that this job takes.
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
        cutter: Cutter | None = None,
        shard: Shard | None = None,
        other_inputs: Iterable[Path] = (),
    ) -> None:
        if form is not None and form not in formats.WRITABLE:
            choices = ", ".join(formats.WRITABLE)
            raise GujiNerError(f"cannot write the format {form!r}; choose from {choices}")
        self.output = output
        self.shard = shard
        self.overwrite = overwrite

        names = find_files(inputs, output)
        self.files = list(names)
        self.files_of_all_shards = self.files
        self.has_several = len(names) > 1 or any(path.is_dir() for path in inputs)
        # A corpus that is tagged keeps its shape, whatever its records say of their files.
        keeps_shape = shard or (for_tagging and form in (None, *_RECORDS))
        files_in = cache(partial(formats.files_in, encoding=encoding))
        self._files_in: Callable[[Path], list[str]] = (
            files_in if output and not keeps_shape else lambda _: []
        )
        self.into_folder = output is not None and (into_folder or self._is_folder(output, form))
        if output is not None and not self.into_folder:
            refuse_inputs([output], with_companions(self.files))  # whatever its suffix is
            form = form or formats.format_or_default(output)
        self.form = form or formats.format_for(output) or "jsonl"
        row = formats.FORMATS[self.form]
        holds_keys = formats.Content.TEXT_KEYS in row.holds
        names_texts = holds_keys and (self.has_several or (for_tagging and self.form in _RECORDS))
        cutter = cutter or Cutter()
        self.inputs = Inputs(
            source_format,
            encoding,
            keep_layout=for_tagging and self.form == "conll",
            names_texts=names_texts,
            names_records=names_texts or (for_tagging and holds_keys and not row.takes_passages),
            lists_spans=for_tagging and self.form == "jsonl",
            is_slow=for_tagging,
            cutter=replace(cutter, resolves=True) if row.gathers else cutter,
            shard=None if self.has_several else shard,
        )
        if shard and not self.has_several:  # so that all shards can write into one folder
            names = {path: with_shard_name(name, shard) for path, name in names.items()}

        self.inputs_by_target: dict[Path | None, list[Path]] = {output: self.files}
        self._parts: dict[Path | None, dict[str, Path]] = {}
        if output is not None and self.into_folder:
            self.inputs_by_target = one_target_each(names, output, self.form)
            self._divide_targets()
        elif self.form == "tei" and len(names) > 1 and any(map(_is_tei, names)):
            raise GujiNerError(CANNOT_JOIN)
        refuse_inputs(self.all_outputs(), [*with_companions(self.files), *other_inputs])
        if shard and self.has_several:
            self._keep_only(shard.share({path: size_of(path) + 1 for path in self.files}))

    def outputs(self, target: Path | None) -> list[Path]:
        """The files that writing to one of `inputs_by_target` makes."""
        parts = self._parts[target].values() if target in self._parts else [target]
        return [file for part in parts for file in formats.targets(part, self.form)]

    def all_outputs(self) -> list[Path]:
        return [file for target in self.inputs_by_target for file in self.outputs(target)]

    def run(self, *steps: Step) -> None:
        """Read each file, apply the steps to it, and write it."""
        self.check_targets()
        reader = FileReader(self.inputs.parts, goes_on=self.has_several)
        for target, paths in self.inputs_by_target.items():
            parts = (self.announced(path, part) for path, own in reader.each(paths) for part in own)
            self.write(target, (apply_steps(documents, steps) for documents in parts))
        reader.raise_if_any_failed(len(self.files))

    def announced(self, path: Path, part: Part) -> list[Document]:
        """The documents of a part on which work begins now."""
        if part.number == 0 and self.has_several:
            logger.info("%s", path)
        elif part.number and part.done is not None:
            logger.info("%s: %d%% done", path, 100 * part.done)
        return part.documents

    def check_targets(self, replaceable: Container[Path | None] = ()) -> None:
        """Refuse now any output that exists and may not be replaced."""
        may_exist = self.overwrite or bool(formats.FORMATS[self.form].update)
        for target in self.inputs_by_target:
            for file in self.outputs(target):
                check_writable(file, may_exist or target in replaceable)

    def write(
        self, target: Path | None, files: Iterator[Iterable[Document]], replaceable: bool = False
    ) -> bool:
        """Whether there was anything to write. If no input could be read, no output is made."""
        first = next(files, None if self.files else ())  # a shard may have no files
        if first is None:
            return False
        documents = chain(first, chain.from_iterable(files))
        overwrite = self.overwrite or (replaceable and not formats.FORMATS[self.form].update)
        if target in self._parts:
            for file, own in by_origin(documents).items():
                formats.write(own, self.form, self._parts[target][file], overwrite)
        else:
            formats.write(documents, self.form, target, overwrite)
        return True

    def _keep_only(self, files: list[Path]) -> None:
        logger.info("this shard has %d of the %d files", len(files), len(self.files))
        self.files, kept = files, set(files)
        self.inputs_by_target = {
            target: own
            for target, paths in self.inputs_by_target.items()
            if (own := [path for path in paths if path in kept]) or not self.into_folder
        }

    def _divide_targets(self) -> None:
        """An input that holds several files gets a result for each: in the output folder if it is
        the only input, and else in a folder of its own name."""
        for target, (path,) in self.inputs_by_target.items():
            if target and len(files := self._files_in(path)) > 1:
                folder = target.with_suffix("") if self.has_several else target.parent
                self._parts[target] = targets_of_held_files(files, folder, target.suffix)
        for file, times in Counter(self.all_outputs()).items():
            if times > 1:
                raise GujiNerError(f"two of the inputs would be written to {file}")

    def _is_folder(self, output: Path, form: str | None) -> bool:
        row = formats.FORMATS[form or "jsonl"]
        if output.is_dir() or output.suffix or row.gathers:
            return output.is_dir()
        if self.has_several or self.shard or row.write_pair:
            return True
        return not output.exists() and len(self._files_in(self.files[0])) > 1


def size_of(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _is_tei(path: Path) -> bool:
    return formats.SUFFIXES.get(suffix(path)) == "tei"
