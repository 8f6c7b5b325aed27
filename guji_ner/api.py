"""The commands' work, from Python. Only what needs a model loads torch."""

import os
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import bundled, formats
from .corrections import correct as correct_documents
from .documents.document import Document
from .documents.hand_edits import with_hand_edits
from .documents.marks import Span
from .documents.passages import passages
from .documents.punctuation import text_with_pauses
from .errors import GujiNerError
from .evaluation.analysis import analyse
from .evaluation.audit import audit
from .evaluation.own_markup import refuse_own_markup
from .formats.dataset import is_dataset, read_dataset
from .formats.folders import find_files
from .jobs.job import Job
from .jobs.parts import Shard
from .jobs.punctuating import require_pauses
from .jobs.tag_step import TagStep, run_tagging
from .lists.authority import AuthorityList
from .lists.summary import reporting_on_lists
from .page.notebook import snippet
from .resolution.calendar.own_reigns import read_reigns
from .resolution.resolver import Resolver
from .tags import OUTSIDE

if TYPE_CHECKING:
    from datasets import Dataset

    from .pipelines import BMESTaggingPipeline

StrPath = str | os.PathLike[str]


class Documents(list[Document]):
    """A list that a notebook shows in colour."""

    def _repr_html_(self) -> str:
        return snippet(self)


def read(*paths: StrPath, format: str | None = None, encoding: str | None = None) -> Documents:
    """Files and folders, in any readable format."""
    documents = Documents()
    for file in find_files(map(Path, paths)):
        documents += formats.read_file(file, format, encoding)
    return documents


def load(model: StrPath | None = None, **options: Any) -> "BMESTaggingPipeline":
    """The pipeline of a folder, a Hub name or the bundled model, run by the installed code.

    `options` are those of `transformers.pipeline`, such as `revision`, `dtype` and `device`, and
    the pipeline's own, such as `threshold`.
    """
    from .hub.loading import load_pipeline

    return load_pipeline(_model_name(model), **options)


@reporting_on_lists()
def tag(
    documents: "str | Iterable[str | Document] | Dataset",
    model: "StrPath | BMESTaggingPipeline | None" = None,
) -> Documents:
    """Documents with the entities that `model` finds: what `load` takes, or a pipeline.

    A pipeline tags with the arguments that it was made with. Each row of a Dataset gives one
    document, from its column `text`, and its other columns become the document's `extra`.
    """
    from .jobs.finding import tag_documents

    if is_dataset(documents):
        documents = read_dataset(documents, labelled=False)
    if isinstance(documents, Mapping) or hasattr(documents, "columns"):  # it would give its keys
        raise TypeError(
            f"expected texts or documents, not {type(documents).__name__}; "
            'pass one column, such as table["text"]'
        )
    given = [documents] if isinstance(documents, str) else documents
    listed = [_as_document(each) for each in given]
    tagger = _as_pipeline(model).tagger()
    return Documents(Resolver().again(tag_documents(with_hand_edits(listed), tagger)))


def punctuate(
    texts: str | Iterable[str | Document], model: "StrPath | BMESTaggingPipeline | None" = None
) -> str | list[str]:
    """A text with the model's marks put in, or a list of such for several texts or documents.

    An edition gives its running text, with a line for each paragraph and note. Text that has
    punctuation of its own comes back as it is. `model` is as for `tag`.
    """
    ner = _as_pipeline(model)
    require_pauses(ner.tagger())
    written = ["\n".join(map(text_with_pauses, passages([each]))) for each in tag(texts, ner)]
    return written[0] if isinstance(texts, str) else written


@reporting_on_lists()
def tag_files(
    *paths: StrPath,
    output: StrPath,
    model: StrPath | None = None,
    format: str | None = None,
    source_format: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    device: str | None = None,
    shard: str | None = None,
    **options: Any,
) -> None:
    """`guji-ner tag`: from files and folders to one file, or to a folder with one result each.

    It holds one file, or a part of one, in memory at a time, resumes when an interrupted call is
    made again, and shares the files among the processes of `accelerate launch`. A file that cannot
    be read is logged, and raises only once the others are done.

    Args:
        format: That of the output. By default its suffix tells, and a folder gets jsonl.
        source_format, encoding: For inputs whose name and content do not tell, or are not UTF-8.
        shard: Such as "2/8", to do only the second of eight shares of the work.
        options: As for `load`.
    """
    if not paths:
        raise GujiNerError("give at least one file or folder to tag")
    job = Job(
        [Path(path) for path in paths],
        Path(output),
        format,
        source_format=source_format,
        encoding=encoding,
        overwrite=overwrite,
        into_folder=os.fspath(output).endswith(("/", os.sep)),
        for_tagging=True,
        shard=None if shard is None else Shard.parse(shard),
    )
    # A run is known again by its options, so they must read the same each time.
    settled = {
        name: sorted(value) if isinstance(value, Iterator | Set) else value
        for name, value in sorted(options.items())
    }
    run_tagging(job, TagStep(_model_name(model), settled, device=device), Resolver().again)


@reporting_on_lists()
def resolve(
    documents: Document | Iterable[Document],
    authority: StrPath | Iterable[StrPath] = (),
    *,
    years: tuple[int, int] | None = None,
    reigns: StrPath | None = None,
    scope: str | None = None,
    afresh: bool = False,
    encoding: str | None = None,
) -> Documents:
    """The same documents, with identities, Western dates and ids among their spans' keys.

    What a person or the edition has said is never replaced. docs/resolving.md has the rules.

    Args:
        authority: CSV, TSV or XLSX files of names. The first that has a name is used for it.
        years: The first and last year that the texts are about, to tell namesakes apart.
        reigns: A table of further reigns, with the columns name, state, from and to.
        scope: "file" reads the records of one file, or documents made in Python, as one text.
        afresh: Forget the settings of an earlier run, which otherwise still hold.
        encoding: That of the lists, if it is not UTF-8.
    """
    listed = _tagged_documents(documents)
    lists = [AuthorityList(path, encoding) for path in _paths(authority)]
    own_reigns = read_reigns(Path(reigns), encoding) if reigns else ()
    return Documents(Resolver(lists, years, scope, afresh, own_reigns)(listed))


@reporting_on_lists()
def correct(
    documents: Document | Iterable[Document],
    *corrections: StrPath,
    encoding: str | None = None,
    prefer: StrPath | Iterable[StrPath] = (),
) -> Documents:
    """The same documents, with the corrections that these files hold made in them.

    A file is one that the page saved, an edited table of mentions, or an annotation tool's export.
    A conflict between two is an error, unless `prefer` names the file that wins.
    docs/corrections.md has the rules.
    """
    if not corrections:
        raise GujiNerError("give at least one file of corrections")
    paths = find_files(map(Path, corrections))
    listed = _tagged_documents(documents)
    return Documents(correct_documents(listed, paths, encoding, _paths(prefer)))


def write(
    documents: Iterable[Document], path: StrPath, format: str | None = None, overwrite: bool = False
) -> None:
    """One file, in the format given or the one that its suffix stands for."""
    form = format or formats.format_for(Path(path))
    if not form:
        raise GujiNerError(f"{path}: the suffix does not tell the format, so name it")
    if is_dataset(documents):
        documents = read_dataset(documents, labelled=False)
    one_by_one = (each for document in documents for each in with_hand_edits([document.checked()]))
    formats.write(one_by_one, form, Path(path), overwrite)


def score(
    gold: Iterable[Document], predicted: Iterable[Document], train: Iterable[Document] | None = None
) -> dict[str, Any]:
    """What `guji-ner score --json --mistakes` gives. Each corpus may be a Dataset too."""
    gold, predicted = _labelled(gold), _labelled(predicted)
    refuse_own_markup(gold, predicted)
    return analyse(
        formats.require_text(_checked_passages(gold), "gold"),
        formats.require_text(_checked_passages(predicted), "predicted"),
        None if train is None else _checked_passages(train),
        list_mistakes=True,
    )


def check(corpus: Iterable[Document], dev: Iterable[Document] = ()) -> dict[str, Any]:
    """What `guji-ner check --json` gives."""
    return audit(_checked_passages(corpus), _checked_passages(dev))


def show(text: str, entities: Iterable[Mapping[str, Any]]) -> Documents:
    """A text and the pipeline's results for it, for a notebook to show in colour."""
    spans = tuple(
        Span(entity["start"], entity["end"], entity["entity_group"], {"score": entity["score"]})
        for entity in entities
        if entity["entity_group"] != OUTSIDE
    )
    return Documents([Document(text, spans).checked()])


def _paths(given: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def _model_name(model: StrPath | None) -> str:
    return str(bundled.FOLDER if model is None else model)


def _as_document(given: object) -> Document:
    if isinstance(given, str):
        return Document(given)
    if not isinstance(given, Document):
        raise TypeError(f"expected texts or documents, not {type(given).__name__}; see read()")
    return given


def _tagged_documents(given: Document | Iterable[Document]) -> list[Document]:
    listed = [given] if isinstance(given, Document | str) else _labelled(given)
    for each in listed:
        if not isinstance(each, Document):
            raise TypeError(f"expected tagged documents, not {type(each).__name__}; see tag()")
    return with_hand_edits(document.checked() for document in listed)


def _as_pipeline(model: "StrPath | BMESTaggingPipeline | None") -> "BMESTaggingPipeline":
    if model is None:
        return _bundled_pipeline()
    if isinstance(model, str | os.PathLike):
        return load(model)
    if not hasattr(model, "tagger"):  # the code in a model's folder has a class of its own
        raise TypeError(
            f"expected a model's name, or a pipeline as guji_ner.load gives it, not {type(model)}"
        )
    return model


@cache
def _bundled_pipeline() -> "BMESTaggingPipeline":
    return load()


def _checked_passages(documents: Iterable[Document]) -> list[Document]:
    return list(passages(map(Document.checked, _labelled(documents))))


def _labelled(given: Iterable[Document]) -> list[Document]:
    return read_dataset(given) if is_dataset(given) else list(given)
