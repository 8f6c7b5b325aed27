"""Rebuild the bundled model: count the phrases, train in stages, calibrate and install.

    python -m bundle.build DATA START [--work DIR] [--output FOLDER]

DATA holds books/, corpora/, open/, raw/, and the measuring sets evahan2025/, annals/ and lives/.
START is the folder of the model that training goes on from. A stopped run resumes.
docs/bundled-model.md has the method.
"""

import argparse
from pathlib import Path

from guji_ner import RobertaForBMESTagging, load
from guji_ner.bundled import FOLDER
from guji_ner.pipelines import BMESTaggingPipeline
from guji_ner.training.calibration import fit_temperature

from .card import model_card
from .corpora import LIBRARY, Corpora
from .fitting import Training
from .measure import dev_sets, figures
from .network import compile_layers
from .phrases import counted_table
from .sampling import Sampler
from .shipping import as_tagger, network_from, new_tokenizer, save
from .stages import STAGES
from .vocabulary import Vocabulary


def train(start: RobertaForBMESTagging, corpora: Corpora, checkpoint: Path) -> Training:
    assert start.lexicon is not None
    read = {name: corpora.read(name) for name in {n for stage in STAGES for n in stage.lines}}
    table = counted_table(start.lexicon, read[LIBRARY], corpora.vocabulary)
    training = Training(network_from(start), table)
    if checkpoint.exists():
        training.resume(checkpoint)
    compile_layers()
    for stage in STAGES:
        lines = [(read[name], count) for name, count in stage.lines.items()]
        training.fit(stage, Sampler(lines, corpora.vocabulary), checkpoint)
    return training


def install(start: BMESTaggingPipeline, training: Training, data: Path, output: Path) -> None:
    vocabulary = Vocabulary(data)
    tokenizer = new_tokenizer(start.tokenizer, vocabulary)
    model = as_tagger(start.model, training.network, training.table, vocabulary, tokenizer)
    dev = [document for documents in dev_sets(data).values() for document in documents]
    temperature = fit_temperature(model, tokenizer, dev)
    if temperature is None:
        raise ValueError("the dev files have too few right and wrong entities to calibrate on")
    model.config.score_temperature = temperature
    save(model, tokenizer, output)

    measured = figures(data, load(output))
    model_card(measured).save(output / "README.md")
    print(measured.markdown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("start", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/bundle"))
    parser.add_argument("--output", type=Path, default=FOLDER, help="default: the package's own")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    start, corpora = load(options.start), Corpora(options.data, Vocabulary(options.data))
    training = train(start.model, corpora, options.work / "training.pt")
    install(start, training, options.data, options.output)


if __name__ == "__main__":
    main()
