"""After training, going back towards the starting weights as far as the corrections still stick.

A few thousand characters also teach their accidents, such as one labeller's habits. Weights that
lie between the two models keep less of those, and more of what the model knew.
"""

from collections.abc import Sequence

import torch

from ...characters import CharacterIds
from ...documents.document import Document
from ...modeling import RobertaForBMESTagging
from ...tagging import Tagger
from .before_and_after import mistakes

_SHARES = (0.5, 0.7)  # of the change, tried in this order
_MUST_STICK = 0.6  # of the mistakes that the whole change mends,
_ALWAYS_STICK = 10  # and no fewer than this, since whoever makes a handful looks for each
_MOST_WINDOWS = 200


@torch.no_grad()
def retreat(
    windows: Sequence[Document],
    before: RobertaForBMESTagging,
    after: RobertaForBMESTagging,
    ids: CharacterIds,
) -> float:
    """Change the weights of `after`, which learnt from `windows`, and give the share that stays."""
    sample = windows[:: 1 + len(windows) // _MOST_WINDOWS]
    tagger = Tagger(after, ids)
    mended = mistakes(sample, Tagger(before, ids)) - mistakes(sample, tagger)
    parameters = dict(after.named_parameters())
    starting = dict(before.named_parameters())
    trained = {name: weights.clone() for name, weights in parameters.items()}

    def keep(share: float) -> None:
        for name, weights in parameters.items():
            weights.copy_(torch.lerp(starting[name].to(weights), trained[name], share))

    needed = max(_MUST_STICK * len(mended), min(_ALWAYS_STICK, len(mended)))
    for share in _SHARES if mended else ():
        keep(share)
        if len(mended - mistakes(sample, tagger)) >= needed:
            return share
    keep(1.0)
    return 1.0
