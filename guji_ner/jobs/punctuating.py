"""The step `punctuate`: from documents to plain passages that have the model's marks in them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..documents.document import Document
from ..documents.passages import passages
from ..documents.punctuation import text_with_pauses
from ..errors import GujiNerError
from .tag_step import TagStep

if TYPE_CHECKING:
    from ..tagging import Tagger


class PunctuateStep(TagStep):
    """Entities are found too, because no mark may stand inside one, but they are not given."""

    def __call__(self, documents: Iterable[Document]) -> Iterator[Document]:
        require_pauses(self._loaded[0])
        for passage in passages(super().__call__(documents)):
            yield Document(text_with_pauses(passage), source=passage.source, line=passage.line)


def require_pauses(tagger: "Tagger") -> None:
    if not getattr(tagger.scorer.model.config, "pause_marks", ""):
        raise GujiNerError(
            "this model has no head for pauses, so it cannot punctuate; use the bundled model, "
            "or one that was adapted or fine-tuned from it"
        )
