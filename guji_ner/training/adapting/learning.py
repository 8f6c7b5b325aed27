"""The examples and the loss: learn what a person said, and elsewhere answer as before.

Shapes: B texts, T positions with [CLS] and [SEP], K tags.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

from ...characters import CharacterIds, position_starts, visible
from ...configuration import RobertaForBMESTaggingConfig
from ...documents.document import Document, covered
from ...documents.marks import REJECTED
from ...jobs.finding import progress_bar
from ...modeling import RobertaForBMESTagging, tags_that_fit
from ...tagging import Tagger
from ...tags import IGNORED, OUTSIDE, write_tags
from ..data import cut_by_rule
from ..examples import Example, Examples
from ..rehearsal import rehearsal_passages
from ..trainer import TaggingTrainer
from .known import checked_positions, says_something, stretches

_LEAST_REHEARSAL = 0.2  # characters of rehearsal in an epoch, for each of the user's
_FEWEST_CHARACTERS = 1500  # of the user's in an epoch; fewer are repeated,
_MOST_REPEATS = 5  # up to this many times

# The weight of an earlier answer that may well be wrong: one in the user's unchecked text, which
# has more of the mistakes that were corrected, and any that there is no entity of a new type.
_DOUBTFUL = 0.1
_SOFTENING = 2.0  # a temperature, so that the model's second choices are kept too
_IMPOSSIBLE = -1e4  # a score; finite, so that a position with no tag left gives no NaN


def with_rehearsal(
    windows: Sequence[Document], config: RobertaForBMESTaggingConfig
) -> list[Document]:
    """What one epoch reads: the user's windows, and text of other kinds with no labels."""
    passages = list(map(Document, rehearsal_passages()))
    rehearsal, _ = cut_by_rule(passages, config, config.context)
    own, other = (sum(len(visible(w.text)) for w in part) for part in (windows, rehearsal))
    repeats = min(max(1, round(_FEWEST_CHARACTERS / own)), _MOST_REPEATS)
    return repeats * list(windows) + max(1, round(_LEAST_REHEARSAL * own / other)) * rehearsal


class AdaptingExamples(Examples):
    """Each row also has `allowed` (T, K), the tags that fit what a person said, `earlier` (T, K),
    the emissions of `model` before it is trained, and `trust` (T,), the weight of those.
    """

    def __init__(
        self,
        windows: Sequence[Document],
        ids: CharacterIds,
        model: RobertaForBMESTagging,
        show_progress: bool,
    ) -> None:
        super().__init__(windows, ids, model.config, drop_punctuation=0)
        texts = [visible(window.text) for window in windows]
        own_windows = list(filter(says_something, windows))
        if len(set(map(id, own_windows))) < len(own_windows):
            self.batches_sorted_together = 1  # by length, a window's repeats would share one step
        with progress_bar("reading", sum(map(len, texts)), show_progress) as bar:
            scored = Tagger(model, ids).scorer.score(texts, bar.update)
            emissions = torch.cat([stretch.emissions.cpu() for stretch in scored])
        by_window = emissions.split([*map(len, texts), 0])  # the last row is the filler
        for row, window, own in zip(self.rows, [*windows, Document("")], by_window, strict=True):
            is_known = _known_positions(window)
            labels = torch.tensor(row["labels"][1:-1], dtype=torch.long).where(is_known, IGNORED)
            marked = torch.tensor([row["marked_types"]]) if self.has_unmarked_types else None
            allowed = tags_that_fit(labels[None], own.size(1), marked)[0]
            for first, stop in stretches(window, REJECTED):
                allowed = _without_entity(allowed, first, stop, own, model)
            trust = torch.where(is_known | (not says_something(window)), 1.0, _DOUBTFUL)
            row["allowed"] = pad(allowed, (0, 0, 1, 1), value=True)
            row["earlier"] = pad(own, (0, 0, 1, 1))
            row["trust"] = pad(trust, (1, 1))

    def collate(self, batch: list[Example]) -> dict[str, Tensor]:
        tensors = super().collate(batch)
        for key, padding in {"allowed": 1, "earlier": 0, "trust": 0}.items():
            rows = [row[key] for row in batch]
            tensors[key] = pad_sequence(rows, batch_first=True, padding_value=padding)
        return tensors


def _known_positions(window: Document) -> Tensor:
    is_known = checked_positions(window)
    starts = position_starts(window.text)
    for span in window.spans:
        is_known[slice(*covered(starts, span))] = True
    return torch.from_numpy(is_known)


@torch.no_grad()
def _without_entity(
    allowed: Tensor, first: int, stop: int, emissions: Tensor, model: RobertaForBMESTagging
) -> Tensor:
    """`allowed`, narrowed so that no entity is just `first:stop`.

    It is enough that any one of its positions loses its B, M, E or S, and a mask cannot say "any
    one". So we take the one that the model gives up most readily.
    """
    length = stop - first
    choices = allowed.repeat(length, 1, 1)
    for at, lost in enumerate(write_tags(length, [(0, length, OUTSIDE)])):
        choices[at, first + at] &= torch.tensor([tag[0] != lost[0] for tag in model.config.tags])
    everywhere = torch.ones(choices.shape[:2], dtype=torch.bool)
    lattice = model.lattice(emissions.expand_as(choices), everywhere).legal().restrict(choices)
    likelihoods = lattice.log_partition()
    # No path is left if a person's own entity has these edges, and then that stands.
    return choices[likelihoods.argmax()] if likelihoods.max().isfinite() else allowed


class AdaptingTrainer(TaggingTrainer):
    """`earlier_tags` is how many tags the model had. Those of new types come after them."""

    earlier_tags: int

    def compute_loss(  # type: ignore[override]
        self, model: nn.Module, inputs: dict[str, Tensor], num_items_in_batch: Tensor
    ) -> Tensor:
        emissions = model(inputs["input_ids"], inputs["attention_mask"]).logits.float()
        allowed, trust = inputs["allowed"], inputs["trust"]
        lattice = self.tagging_model.lattice(emissions, mask=trust > 0)
        fitting = lattice.legal().restrict(allowed)
        if self.tagging_model.config.decoding == "constrained":
            lattice = lattice.legal()  # so that text of which nothing is known adds nothing here
        learning = lattice.loss(fitting).sum()
        keeping = drift(emissions, inputs["earlier"], allowed, trust, self.earlier_tags)
        return (learning + keeping) / num_items_in_batch.clamp(min=1)


def drift(
    emissions: Tensor, earlier: Tensor, allowed: Tensor, trust: Tensor, earlier_tags: int
) -> Tensor:
    """How far the choice among the `allowed` tags has moved from the `earlier` one, summed.

    It is 0 where a person has left one tag, so it never argues with a correction.
    """
    now, before = ((x / _SOFTENING).where(allowed, _IMPOSSIBLE) for x in (emissions, earlier))
    old = slice(earlier_tags)
    log_now, log_before = now[:, :, old].log_softmax(2), before[:, :, old].log_softmax(2)
    among_old = (log_before.exp() * (log_before - log_now)).sum(2)
    towards_new = now.logsumexp(2) - now[:, :, old].logsumexp(2)
    may_be_old = allowed[:, :, old].any(2) & (trust > 0)
    losses = trust * among_old + _DOUBTFUL * towards_new
    return _SOFTENING * losses[may_be_old].sum()  # the factor keeps the gradient's size
