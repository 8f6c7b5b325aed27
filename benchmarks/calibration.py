"""Expected calibration error of span scores, on text that the temperature was not fitted on.

    python benchmarks/calibration.py MODEL GOLD

Each half of GOLD is tagged with the temperature fitted on the other half.
"""

import argparse
from pathlib import Path

from guji_ner import Document, score, tag
from guji_ner.corpus.formats import read_labelled
from guji_ner.evaluation.report import table
from guji_ner.hub.loading import load_pipeline
from guji_ner.training.calibration import fit_temperature
from guji_ner.training.data import cut_by_rule


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("gold", type=Path)
    options = parser.parse_args()

    ner = load_pipeline(options.model)
    config = ner.model.config
    gold, _ = cut_by_rule(read_labelled(options.gold), config, config.context)
    halves = gold[: len(gold) // 2], gold[len(gold) // 2 :]
    fitted = [fit_temperature(ner.model, ner.tokenizer, half) or 1.0 for half in halves[::-1]]
    rows = []
    for temperatures in [1.0, 1.0], fitted:
        predicted: list[Document] = []
        for half, config.score_temperature in zip(halves, temperatures, strict=True):
            predicted += tag(half, ner)
        error = score(gold, predicted)["calibration"]["error"]
        rows.append([" and ".join(map(str, temperatures)), f"{error:.3f}"])
    print(table(["Temperatures", "Calibration error"], rows))


if __name__ == "__main__":
    main()
