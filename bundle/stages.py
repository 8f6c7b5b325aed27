"""The stages of training that made the bundled weights. Each goes on from the one before."""

from dataclasses import dataclass

from .fitting import Schedule


@dataclass(frozen=True)
class Stage:
    name: str
    schedule: Schedule
    shares: dict[str, int]  # of the windows, by corpus
    passages: tuple[int, int] = (0, 0)  # the model-labelled ones that it reads


_PUBLIC = {
    "nikh": 30,
    "goryeosa": 12,
    "sillok": 6,
    "samguksagi": 2,
    "dila": 22,
    "kyoto": 2,
    "medicine": 11,
    "dates": 3,
    "offices": 7,
    "titles": 5,
}
# The first three teach the shipped head. The rest teach the encoder, through heads of their own.
_MIXED = {
    "model-labelled history": 52,
    "model-labelled medicine": 13,
    "biographies": 18,
    "nikh": 8,
    "medicine": 4,
    "goryeosa": 2,
    "kyoto": 1,
    "titles": 2,
}

STAGES = (
    Stage("corpora", Schedule(steps=300, first=1, last=1, seed=1), _PUBLIC),
    Stage("first-labels", Schedule(steps=450, first=1, last=1, seed=2), _MIXED, (0, 9540)),
)

# Added to the score of each type's first character, after training. They were chosen on dev.
BIASES = {"ZS": -2.0, "ZZ": -2.0}
