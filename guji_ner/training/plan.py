"""Everything that a run will do, settled and checked before any model is loaded."""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..characters import visible
from ..configuration import RobertaForBMESTaggingConfig
from ..documents.decisions import has_decisions
from ..documents.document import Document, entity_types
from ..documents.marking import Declared, declare, marked_types
from ..documents.type_map import TypeMap
from ..errors import GujiNerError
from ..evaluation.scores import running_spans
from .adapting.known import checked_positions
from .backbone import describe_backbone
from .data import Corpus, cut_by_rule, hold_out, read_corpora, source_names
from .settings import Settings, apply_recipe, choose_head

logger = logging.getLogger(__name__)

DEFAULT_SEED = 42  # that of TrainingArguments
# These change how a run is watched or stored, not what it learns.
_INCIDENTAL = ("logging_", "log_", "save_", "report_to", "disable_tqdm", "run_name", "dataloader_n")


@dataclass(frozen=True)
class Plan:
    """`windows` are the training text as the model will read it. `dev` is tagged whole."""

    backbone: str
    recipe: str
    settings: Settings
    arguments: Mapping[str, Any]  # for TrainingArguments
    type_map: TypeMap
    types: list[str]
    windows: list[Document]
    dev: list[Document]
    dev_name: str
    backbone_is_tagger: bool
    keeps_head: bool = True  # of such a backbone

    def within(self, config: RobertaForBMESTaggingConfig) -> "Plan":
        """With its windows cut again, if the encoder takes less than was asked for."""
        if config.window >= self.settings.window:
            return self
        return replace(self, windows=cut_by_rule(self.windows, config, self.settings.context)[0])

    def described(self) -> dict[str, Any]:
        """The settings that decide what is learnt, as JSON values."""
        changes = {f"{verb}_types": named for verb, named in asdict(self.type_map).items() if named}
        values = {"recipe": self.recipe, **changes, **asdict(self.settings), **self.arguments}
        kept = {name: value for name, value in values.items() if not name.startswith(_INCIDENTAL)}
        return json.loads(json.dumps(kept, default=str))

    def choose_head(self) -> tuple[str, str]:
        """Hua and Xu's rule counts sentences, so windows that join several are cut again."""
        pieces = self.windows
        if self.settings.context:
            pieces, _ = cut_by_rule(pieces, self.settings, context=False)
        return choose_head(len(self.types), len(pieces))

    def digest(self) -> str:
        """Changes when the data does."""
        return f"{digest(self.windows)}-{digest(self.dev)}"


def digest(documents: Sequence[Document]) -> str:
    """The same for the same labelled text, however its file was saved."""
    texts = [visible(document.text) for document in documents]
    spans = [(span.start, span.end, span.label) for span in running_spans(documents)]
    marked = list(map(marked_types, documents))
    content: list[object] = [texts, spans]
    if any(types is not None for types in marked):  # left out otherwise, as in stored results
        content.append(marked)
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def make_plan(
    train: Corpus,
    dev: "Corpus | None",
    backbone: str,
    recipe: str,
    overrides: Mapping[str, Any],
    form: str | None,
    encoding: str | None,
    type_map: TypeMap,
    marked: Declared | None = None,
) -> Plan:
    """Read the corpora, apply the recipe and the overrides, and cut the text."""
    documents = read_corpora(train, form, encoding)
    dev_documents = [] if dev is None else read_corpora(dev, form, encoding)
    documents, dev_documents = type_map.apply(*declare(marked or {}, documents, dev_documents))
    types = _checked_types(documents, dev_documents)

    # The recipe says how to cut, and its batch size then depends on whether sentences were joined.
    settings, _ = apply_recipe(recipe, overrides, types)
    windows, context = cut_by_rule(documents, settings, settings.context)
    if overrides.get("context") and not context:
        logger.info("the corpus has separate sentences, so the model will read one at a time")
    start = describe_backbone(backbone)
    settings, arguments = apply_recipe(
        recipe, overrides, types, context, start.layers, start.width, start.is_tagger
    )
    settings = replace(settings, context=context)
    _point_to_adapting(backbone, start.entity_types, types, documents)

    dev_name = ", ".join(source_names(dev_documents))
    if not dev_documents and settings.dev_fraction:
        windows, dev_documents = hold_out(windows, settings.dev_fraction, data_seed(arguments))
        unit = "windows" if context else "sentences"
        dev_name = f"{len(dev_documents)} {unit} held out of the training data"
    data = type_map, types, windows, dev_documents, dev_name
    return Plan(backbone, recipe, settings, arguments, *data, start.is_tagger)


def data_seed(arguments: Mapping[str, Any]) -> int:
    """As Trainer chooses it."""
    seed = arguments.get("data_seed")
    return arguments.get("seed", DEFAULT_SEED) if seed is None else seed


def _point_to_adapting(
    backbone: str, its_types: Sequence[str], types: Sequence[str], documents: Sequence[Document]
) -> None:
    """Warn or refuse where the user must have meant to adapt. A wholly checked file is a corpus."""
    with_decisions = {each.source for each in documents if has_decisions(each)}
    partly_known = (each for each in documents if each.source in with_decisions)
    corrected = next((each for each in partly_known if not checked_positions(each).all()), None)
    if corrected and its_types:
        raise GujiNerError(
            f"{corrected.source} has corrections among a model's predictions, which --backbone "
            f"would learn as labels; use --adapt {backbone}, which learns only what a person "
            "decided and keeps the model's types"
        )
    dropped = [label for label in its_types if label not in types]
    if dropped:
        logger.warning(
            "the new model has only the types of the training data, so it drops %s; "
            "to keep them, use --adapt %s in place of --backbone",
            ", ".join(dropped),
            backbone,
        )
    if corrected:
        logger.warning(
            "%s has corrections, but all its entities are taken as labels, the model's too, and "
            "the rest as O; --adapt learns only from what a person decided",
            corrected.source,
        )


def _checked_types(documents: Sequence[Document], dev: Sequence[Document]) -> list[str]:
    """The model's entity types: those of the training data."""
    types = entity_types(documents)
    if not types:
        raise GujiNerError(f"{', '.join(source_names(documents))}: no entity is marked")
    for label in sorted(set(entity_types(dev)) - set(types)):
        where = next(d.where(s.start) for d in dev for s in d.spans if s.label == label)
        logger.warning("%s: the type %s is not in the training data, so it is missed", where, label)
    return types
