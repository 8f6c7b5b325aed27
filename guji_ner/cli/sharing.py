"""Tagging many files: shared among processes, and resumed after a kill."""

import logging
from collections.abc import Callable, Iterable
from itertools import starmap
from pathlib import Path
from typing import Any

from .. import formats
from ..documents.document import Document
from ..errors import GujiNerError
from ..jobs.journal import Journal
from ..system.outputs import remove_drafts
from ..system.processes import Processes
from .batch import Job, Reading, Work

logger = logging.getLogger(__name__)


def tag_files(
    job: Job, tag: Work, finish: Callable[[Document], Document], processes: Processes, request: Any
) -> None:
    """`request` is all that decides the output besides the inputs. `finish` is cheap to redo."""
    if job.output is None and processes.size > 1:
        raise GujiNerError("several processes cannot share standard output; give --output")
    if job.output is None or not job.several:
        if processes.rank == 0:
            job.run(lambda documents: map(finish, tag(documents)))
        return

    journal = Journal(job.output, job.into_folder, request)
    # Once an input has an entry, what stands at its own target is this run's.
    ours = {t for t, paths in job.plan.items() if job.into_folder and journal.has(paths[0])}
    job.check_targets(ours)
    targets = {path: target for target, paths in job.plan.items() for path in paths}
    left = [path for path in job.files if not _is_done(job, journal, path, targets[path])]
    if len(left) < len(job.files):
        logger.info("resuming: %d of %d files are left", len(left), len(job.files))
    _require_one_view(processes, job, journal, left)
    logging.getLogger("guji_ner").setLevel(logging.INFO)  # from here, each speaks of its own files

    def tagged(path: Path, documents: list[Document]) -> list[Document]:
        if (found := journal.recall(path, documents)) is None:
            logger.info("%s", path)
            journal.record(path, found := list(tag(documents)))
        return list(map(finish, found))

    def write(target: Path | None, paths: Iterable[Path]) -> bool:
        if target in ours or not job.into_folder:
            for file in formats.targets(target, job.form):
                remove_drafts(file)
        return job.write(target, starmap(tagged, reading.each(paths)), target in ours)

    reading = Reading(job.read, several=True)
    for path in processes.share(
        {path: path.stat().st_size if path.is_file() else 0 for path in left}
    ):
        if job.into_folder:
            if write(targets[path], [path]):
                journal.written(path)
        elif processes.size > 1:  # alone, tagging waits for writing, so that a file is read once
            for documents in reading([path]):
                tagged(path, documents)
    failed = {path for paths in processes.gather(reading.failed) for path in paths}
    processes.disband()
    if processes.rank == 0:
        reading.failed = list(failed)
        if not job.into_folder:
            write(job.output, (path for path in job.files if path not in failed))
        journal.close()
        reading.finish(len(job.files))


def _is_done(job: Job, journal: Journal, path: Path, target: Path | None) -> bool:
    if not job.into_folder:
        return journal.has(path)
    outputs = formats.targets(target, job.form)
    return journal.is_written(path) and all(file.exists() for file in outputs)


def _require_one_view(processes: Processes, job: Job, journal: Journal, left: list[Path]) -> None:
    """Nobody starts before all have seen what is left, in a folder that all can read."""
    if processes.size == 1:
        return
    journal.folder.mkdir(parents=True, exist_ok=True)
    mark = journal.folder / f"process-{processes.rank}"
    mark.touch()
    views = processes.gather((job.files, left, mark.name))
    if any(view[:2] != views[0][:2] or not (journal.folder / view[2]).exists() for view in views):
        raise GujiNerError("all processes must see the same inputs and the same --output")
