"""Rebuild the bundled model: train a teacher, distil it, measure both, and write the card.

    python bundle/build.py DATA [--work DIR] [flags for both trainings, such as --bf16]

DATA holds open/ and raw/. Finished steps are skipped, and a killed one resumes.
"""

import argparse
import shutil
from pathlib import Path

from corpora import prepare
from huggingface_hub import ModelCard
from measure import figures

from guji_ner import write
from guji_ner.bundled import FOLDER
from guji_ner.cli.main import main as guji_ner

LICENCE = "cc-by-sa-4.0"
BACKBONE = "google-bert/bert-base-chinese"
TEACHER = (
    "--encoder-layers=6 --num_train_epochs=1 --per_device_train_batch_size=8 --dev-fraction=0.01"
)
STUDENT = "--layers=3 --width=256 --num_train_epochs=4 --dropout=0"
BOTH = f"--license={LICENCE} --eval_strategy=no"
KEPT = "config.json model.safetensors tokenizer.json tokenizer_config.json training.json"


def step(output: Path, *arguments: object) -> Path:
    command = [*map(str, arguments), "--output", str(output)]
    if not (output / "config.json").exists() and guji_ner(command):
        raise SystemExit(1)
    return output


def install(student: Path, results: str) -> None:
    """Without the copies of the code that a saved model has: the package itself runs this one."""
    FOLDER.mkdir(exist_ok=True)
    for name in KEPT.split():
        shutil.copyfile(student / name, FOLDER / name)
    card = ModelCard.load(student / "README.md")
    card.data.base_model = BACKBONE
    text = Path(__file__).with_name("card.md").read_text("utf-8").replace("{results}", results)
    ModelCard(f"---\n{card.data.to_yaml()}\n---\n\n{text}").save(FOLDER / "README.md")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/bundle"))
    options, flags = parser.parse_known_args()
    work, flags = options.work, [*BOTH.split(), *flags]

    files = {}
    for name, documents in prepare(options.data).items():
        files[name] = work / f"{name}.jsonl"
        write(documents, files[name], overwrite=True)
    teacher = step(
        work / "teacher",
        *("train", "--train", files["dila_part"], files["kyoto"], "--backbone", BACKBONE),
        *(*TEACHER.split(), *flags),
    )
    quick = step(work / "teacher-int8", "export", teacher, "--int8")
    student = step(
        work / "bundled",
        *("distill", quick, "--raw", files["books"], "--cache", work / "labels"),
        *("--train", files["dila_train"], files["kyoto"], "--dev", files["dila_dev"]),
        *(*STUDENT.split(), *flags),
    )
    results = figures(options.data, {"Bundled": str(student), "Its teacher": str(quick)})
    install(student, results)
    print(results)


if __name__ == "__main__":
    main()
