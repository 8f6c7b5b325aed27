"""The stages of training that made the bundled weights. Each goes on from the one before."""

from dataclasses import dataclass

_WARM_UP = 60  # steps


@dataclass(frozen=True)
class Stage:
    name: str
    steps: range
    rates: tuple[float, float]  # a straight line between two shares of the full learning rate
    lines: dict[str, int]  # of a batch, by corpus

    def rate(self, step: int) -> float:
        first, last = self.rates
        line = first + (last - first) * (step - self.steps.start) / len(self.steps)
        return line * min(1.0, (step + 1) / _WARM_UP)


_READING = {
    "library": 32,
    "histories": 12,
    "genres": 4,
    "medicine": 3,
    "dila": 7,
    "nikh": 3,
    "goryeosa": 2,
    "sillok": 1,
}

# In all, 36 million positions: about a third of the library, and each label a few times.
STAGES = (
    Stage("starting", range(1100), (1, 1), _READING),
    Stage("settling", range(1100, 4300), (1.8, 0), _READING),
)

# What the model that training starts from had added to the score of each type's first character.
START_BIASES = {"NS": -1.0, "NO": -1.0, "NB": 2.0, "ZS": -4.0, "ZZ": -4.0}

# The same for the shipped model, and what is added to the log odds of a pause. Both are added
# after training, and were chosen on the dev files and the held-out genres.
BIASES = {"NS": -1.0, "NO": -1.0, "ZS": -7.0, "ZZ": -5.0}
PAUSE_BIAS = 0.3
