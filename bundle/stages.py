"""The stages of training that made the bundled weights. Each goes on from the one before."""

from dataclasses import dataclass

from .fitting import Schedule


@dataclass(frozen=True)
class Stage:
    name: str
    schedule: Schedule
    shares: dict[str, int]  # of the windows, by corpus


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
    "model-labelled history": 49,
    "model-labelled medicine": 12,
    "biographies": 28,
    "nikh": 5,
    "medicine": 3,
    "goryeosa": 1,
    "kyoto": 1,
    "titles": 1,
}

STAGES = (
    Stage("corpora", Schedule(steps=300, first=1, last=1, seed=1), _PUBLIC),
    Stage("labels", Schedule(steps=400, first=1, last=1, seed=2), _MIXED),
    Stage("settling", Schedule(steps=1000, first=1, last=0, seed=3), _MIXED),
)

# Added to the score of each type's first character, after training. They were chosen on dev.
BIASES = {"NS": -1.0, "NO": -1.0, "NB": 2.0, "ZS": -4.0, "ZZ": -4.0}
