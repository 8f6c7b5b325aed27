"""A job with a slow step: shared among processes, and resumed after a kill or a bad file."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..documents.document import Document
from ..errors import GujiNerError
from ..system.outputs import remove_drafts
from ..system.processes import Processes
from .file_reader import FileReader
from .job import Job, Step, apply_steps, size_of
from .journal import Journal
from .parts import Part

logger = logging.getLogger(__name__)


class ResumableRun:
    """The entities that `slow_step` finds go into the journal. `later_steps` are simply redone.

    With an output for each input, each process writes its own share. With one output, they fill
    the journal, and the first process then writes from it.
    """

    def __init__(
        self,
        job: Job,
        slow_step: Step,
        later_steps: Sequence[Step],
        journal: Journal,
        processes: Processes,
    ) -> None:
        self.job = job
        self.slow_step = slow_step
        self.later_steps = later_steps
        self.journal = journal
        self.processes = processes
        self.reader = FileReader(job.inputs.parts, goes_on=job.has_several)
        self.target_of = {
            path: target for target, paths in job.inputs_by_target.items() for path in paths
        }
        # Once an input has an entry, what stands at its own target was written by this run.
        self.own_targets = {
            self.target_of[path] for path in job.files if job.into_folder and journal.has(path)
        }
        if not job.into_folder and journal.has_gathered(job.all_outputs()):
            self.own_targets.add(job.output)

    def run(self) -> None:
        job, processes = self.job, self.processes
        job.check_targets(self.own_targets)
        left = [path for path in job.files if not self._is_done(path)]
        if len(left) < len(job.files):
            logger.info("resuming: %d of %d files are left", len(left), len(job.files))
        if processes.size > 1:
            self._wait_until_all_agree(left)
            # The commands silence all but the first. From here, each speaks of its own files.
            logging.getLogger("guji_ner").setLevel(logging.INFO)

        self._do_share(processes.share({path: size_of(path) for path in left}))
        failed = set().union(*processes.gather(self.reader.failed))
        if processes.rank == 0:
            self.reader.failed |= failed
            self._finish()

    def _finish(self) -> None:
        """If a file could not be read, the journal stays, so that only that one is left to do."""
        job, journal = self.job, self.journal
        for mark in journal.folder.glob("process-*"):
            mark.unlink()
        if not job.into_folder:
            readable = [path for path in job.files if path not in self.reader.failed]
            if self._write(job.output, readable) and self.reader.failed:
                journal.mark_gathered(job.all_outputs())
        self.reader.raise_if_any_failed(len(job.files))
        journal.remove()

    def _is_done(self, path: Path) -> bool:
        if not self.job.into_folder:
            return self.journal.has(path)
        outputs = self.job.outputs(self.target_of[path])
        return self.journal.is_written(path) and all(file.exists() for file in outputs)

    def _wait_until_all_agree(self, left: list[Path]) -> None:
        """Nobody starts before all have seen what is left, in a folder that all can read."""
        folder = self.journal.folder
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"process-{self.processes.rank}").touch()
        seen = self.processes.gather((self.job.files, left))
        share_folder = all((folder / f"process-{n}").exists() for n in range(self.processes.size))
        if not share_folder or any(each != seen[0] for each in seen):
            raise GujiNerError("all processes must see the same inputs and the same --output")

    def _do_share(self, paths: list[Path]) -> None:
        if self.job.into_folder:
            for path in paths:
                if self._write(self.target_of[path], [path]):
                    self.journal.mark_written(path)
        elif self.processes.size > 1:  # alone, this waits for writing, so that a file is read once
            for path, parts in self.reader.each(paths):
                for part in parts:
                    self._after_slow_step(path, part)

    def _after_slow_step(self, path: Path, part: Part) -> Iterable[Document]:
        done = self.journal.recall(path, part)
        if done is None:
            done = list(self.slow_step(self.job.announced(path, part)))
            self.journal.record(path, part, done)
        return done

    def _write(self, target: Path | None, paths: list[Path]) -> bool:
        is_own = target in self.own_targets
        if is_own or not self.job.into_folder:
            for file in self.job.outputs(target):
                remove_drafts(file)
        results = (
            apply_steps(self._after_slow_step(path, part), self.later_steps)
            for path, parts in self.reader.each(paths)
            for part in parts
        )
        return self.job.write(target, results, replaceable=is_own)
