"""Tagging files: what `guji-ner tag` and `guji_ner.tag_files` both do."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import __version__, bundled
from ..documents.document import Document
from ..documents.type_map import TypeMap
from ..errors import GujiNerError, as_user_error
from ..lists.list_matching import ListMatcher
from ..lists.name_lists import Listed, with_known_types
from ..system.processes import Processes
from .inputs import TAGGED_AT_ONCE
from .job import Job, Step, size_of
from .journal import Journal, file_stamp
from .resuming import ResumableRun

if TYPE_CHECKING:
    from ..tagging import Tagger


@dataclass
class TagStep:
    """Tags documents. It loads torch and the model on first use, so that a refusal is quick.

    Args:
        model: A folder, a name on the Hub, or "bundled".
        options: Arguments of `guji_ner.load`.
        name_lists: Further such arguments as read from files, so that an error can name the line.
        types: What will be done with the types afterwards. It is checked against the model's.
    """

    model: str
    options: Mapping[str, Any]
    name_lists: Mapping[str, Listed] = field(default_factory=dict)
    types: TypeMap = field(default_factory=TypeMap)
    device: str | None = None
    processes: Processes = field(default_factory=Processes)

    def __call__(self, documents: Iterable[Document]) -> Iterator[Document]:
        from .finding import tag_documents

        tagger, matcher = self._loaded
        tagged = tag_documents(list(documents), tagger, show_progress=self.processes.rank == 0)
        return map(matcher, tagged)

    def fingerprint(self) -> list[object]:
        """All that decides which entities are found."""
        folder = Path(bundled.located(self.model))
        model_files = [folder / "config.json", *sorted(folder.glob("model*"))]
        stamps = [file_stamp(file) for file in model_files]
        return [__version__, self.model, stamps, self.options, self.name_lists, asdict(self.types)]

    @cached_property
    def _loaded(self) -> "tuple[Tagger, ListMatcher]":
        from ..hub.loading import load_pipeline

        with as_user_error("bad options"):
            ner = load_pipeline(self.model, self.device or self.processes.device, **self.options)
            known = ner.model.config.entity_types
            matcher = ListMatcher(self.name_lists, ner)
            self.types.check([*known, *matcher.own_types])
            lists = {k: with_known_types(names, known) for k, names in matcher.for_model.items()}
            return ner.tagger(**lists), matcher


def run_tagging(job: Job, tag: TagStep, *later_steps: Step) -> None:
    """With an output, several files are shared among the processes, and long work can resume.

    A later step whose results depend on its options gives these as its `fingerprint()`.
    One whose results depend on other inputs is told of them through its `know_of`.
    """
    processes = tag.processes
    if job.output is None and processes.size > 1:
        raise GujiNerError("several processes cannot share standard output; give --output")
    for step in later_steps:
        if hasattr(step, "know_of"):
            step.know_of(job.files_of_all_shards, job.inputs.whole)
    is_long = processes.size == 1 and sum(map(size_of, job.files)) > TAGGED_AT_ONCE
    if job.output is not None and (job.has_several or is_long):
        steps = [step.fingerprint() for step in (tag, *later_steps) if hasattr(step, "fingerprint")]
        request = [steps, job.form, asdict(job.inputs)]
        journal = Journal(job.output, job.into_folder, request, job.shard)
        ResumableRun(job, tag, later_steps, journal, processes).run()
    elif processes.rank == 0:
        job.run(tag, *later_steps)
