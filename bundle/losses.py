"""What the network is taught. Each loss is summed over the characters of a batch."""

import torch
from torch import Tensor
from torch.nn.functional import nll_loss

from guji_ner.tags import IGNORED, OUTSIDE, tag_names

from .corpora import LIBRARY, MARKED_TYPES
from .network import Network
from .phrases import PhraseTable
from .records import ALL_TYPES
from .sampling import Batch


def label_loss(network: Network, states: Tensor, batch: Batch) -> Tensor:
    total, scores = torch.zeros(()), network.classifier(states)
    by_corpus = zip(
        batch.lines_of.items(), _by_corpus(scores, batch), _by_corpus(states, batch), strict=True
    )
    for (name, lines), own, own_states in by_corpus:
        if name == LIBRARY:
            continue
        if name in network.habits:
            own = own + network.habits[name](own_states)
        own = own.log_softmax(2).flatten(0, 1)
        # An O may hide an entity of any type that the corpus does not mark.
        marked = MARKED_TYPES.get(name, ALL_TYPES)
        as_outside = [tag == OUTSIDE or tag[2:] not in marked for tag in tag_names(ALL_TYPES)]
        own = torch.cat([own[:, as_outside].logsumexp(1, keepdim=True), own[:, 1:]], dim=1)
        total = total + nll_loss(own, batch.tags[lines].flatten(), reduction="sum")
    return total


def _by_corpus(values: Tensor, batch: Batch) -> tuple[Tensor, ...]:
    return values.split([lines.stop - lines.start for lines in batch.lines_of.values()])


def pause_loss(network: Network, states: Tensor, batch: Batch) -> Tensor:
    scores = network.pause_classifier(states).log_softmax(2).flatten(0, 1)
    with_any_pause = torch.cat([scores, scores[:, 1:].logsumexp(1, keepdim=True)], dim=1)
    # Where a pause falls matters more than its mark, on which editors differ.
    pauses = batch.pauses.flatten()
    places = pauses.where(pauses <= 0, scores.size(1))
    of_marks, of_places = (nll_loss(with_any_pause, x, reduction="sum") for x in (pauses, places))
    return (of_marks + of_places) / 2


def teacher_loss(
    network: Network, states: Tensor, batch: Batch, teacher: Network, table: PhraseTable
) -> Tensor:
    """The teacher reads the library with its marks, and the network is to agree without them."""
    lines = batch.lines_of[LIBRARY]
    rows, positions = batch.teacher_rows[lines], batch.in_teacher[lines]
    with torch.no_grad():
        phrases = table.look_up(rows, batch.folds[lines])
        taught = teacher.classifier(teacher(rows, phrases)).softmax(2)
        taught = taught.take_along_dim(positions.clamp(min=0)[..., None], dim=1)
        taught *= (positions != IGNORED)[..., None]
    return -(taught * network.classifier(states[lines]).log_softmax(2)).sum()
