"""Rebuild the bundled model: describe the phrases, train in stages, calibrate and install.

    python -m bundle.build DATA START [--work DIR] [--output FOLDER]

DATA holds books/, corpora/, open/, evahan2025/ and raw/, and START the starting checkpoint.
Finished stages are skipped, and a stopped one resumes. docs/bundled-model.md has the method.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

from guji_ner import load
from guji_ner.bundled import FOLDER
from guji_ner.training.calibration import fit_temperature

from .corpora import HEADS, SHIPPED, Corpora
from .fitting import fit, save_whole
from .measure import dev_sets, figures
from .network import Network, load_start
from .phrases import Phrases, describe_phrases
from .sampling import Sampler
from .shipping import as_tagger, new_tokenizer, save
from .stages import BIASES, STAGES
from .vocabulary import Vocabulary

# The shipped head starts with each type as the first of these heads has it.
_FIRST_TEACHERS = ("nikh", "dates", "goryeosa", "medicine")


def phrases_of(corpora: Corpora, path: Path) -> Phrases:
    if not path.exists():
        vocabulary = corpora.vocabulary
        # The library has few Buddhist books, so DILA's text is read beside it.
        text = np.concatenate([vocabulary.library(), corpora.read("dila").rows])
        simplified, letters = vocabulary.simplified[text], vocabulary.letters[text]
        described = describe_phrases(simplified, letters, vocabulary.section("medicine"))
        save_whole(tuple(described), path)
    return Phrases(*torch.load(path))


def train(corpora: Corpora, start: Path, work: Path) -> Network:
    vocabulary, phrases = corpora.vocabulary, phrases_of(corpora, work / "phrases.pt")
    torch.manual_seed(0)
    network = Network(vocabulary, phrases, HEADS)
    load_start(network, start)
    for stage in STAGES:
        finished = work / f"{stage.name}.pt"
        if finished.exists():
            network.load_state_dict(torch.load(finished))
            continue
        shares = [(corpora.read(name), share) for name, share in stage.shares.items()]
        fit(network, Sampler(shares, vocabulary), stage.schedule, work / f"{stage.name}.checkpoint")
        if stage is STAGES[0]:
            network.start_head(SHIPPED, _FIRST_TEACHERS)
        save_whole(network.state_dict(), finished)
    return network


def install(network: Network, vocabulary: Vocabulary, data: Path, output: Path) -> None:
    tokenizer = new_tokenizer(vocabulary)
    model = as_tagger(network, vocabulary, tokenizer, BIASES)
    dev = [document for documents in dev_sets(data).values() for document in documents]
    temperature = fit_temperature(model, tokenizer, dev)
    if temperature is None:
        raise ValueError("the dev files have too few right and wrong entities to calibrate on")
    model.config.score_temperature = temperature
    save(model, tokenizer, output)

    results = figures(data, load(output))
    card = Path(__file__).with_name("card.md").read_text("utf-8")
    (output / "README.md").write_text(card.replace("{results}", results), "utf-8")
    print(results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("start", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/bundle"))
    parser.add_argument("--output", type=Path, default=FOLDER, help="default: the package's own")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    vocabulary = Vocabulary(options.data)
    network = train(Corpora(options.data, vocabulary), options.start, options.work)
    install(network, vocabulary, options.data, options.output)


if __name__ == "__main__":
    main()
