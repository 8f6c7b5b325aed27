"""Time and memory of the pipeline as a text grows tenfold. It needs Linux.

    python benchmarks/streaming.py CORPUS BOOK... --backbone NAME

A one-layer encoder, 64 wide, is first trained on CORPUS, so that the rest of the pipeline shows.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tqdm import tqdm
from transformers import AutoTokenizer, BertConfig, BertModel, set_seed

from guji_ner import Document, train
from guji_ner.characters import visible
from guji_ner.documents.punctuation import unpunctuated
from guji_ner.documents.source import load
from guji_ner.evaluation.report import table
from guji_ner.hub.loading import load_pipeline


def small_model(corpus: Path, backbone: str, folder: Path) -> str:
    set_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(backbone)
    sizes = {"hidden_size": 64, "intermediate_size": 256, "num_attention_heads": 2}
    config = BertConfig.from_dict({"vocab_size": len(tokenizer), "num_hidden_layers": 1, **sizes})
    BertModel(config).save_pretrained(folder / "encoder")
    tokenizer.save_pretrained(folder / "encoder")
    train(corpus, folder / "model", backbone=folder / "encoder", learning_rate=2e-3)
    return str(folder / "model")


def resident(which: str) -> int:
    status = Path("/proc/self/status").read_text()
    return 1024 * int(re.findall(rf"{which}:\s*(\d+)", status)[0])


def measure(model: str, lines: list[str]) -> tuple[float, int, int]:
    """Seconds, the bytes of the results, and the peak's further bytes. Run it in a new process."""
    ner = load_pipeline(model, "cpu")
    ner("之")
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, start = resident("VmRSS"), time.perf_counter()
    results = ner(lines)
    seconds, peak = time.perf_counter() - start, resident("VmHWM") - before
    entities = [entity for result in results for entity in result]
    values = (e[key] for e in entities for key in ("word", "start", "end", "score"))
    parts = {id(part): part for part in (*results, *entities, *values)}.values()
    size = sum(-(-sys.getsizeof(part) // 16) * 16 for part in parts)  # as Python allocates
    return seconds, size, peak - size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("books", nargs="+", type=Path)
    parser.add_argument("--backbone", required=True, help="for its tokenizer")
    parser.add_argument("--sizes", nargs="+", type=int, default=[300_000, 3_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    text = "".join(load(book).text for book in options.books)
    bare = visible(unpunctuated(Document(text)).text)
    # Both sizes come from all over the books, and are filled up from their start.
    inputs = {}
    for shape, whole in ("many lines", text), ("one unpunctuated line", bare):
        for size in options.sizes:
            step = 1000 * max(1, len(whole) // size)
            sample = "".join(whole[at : at + 1000] for at in range(0, len(whole), step))
            inputs[shape, size] = (sample + whole)[:size].split("\n")

    runs: dict[tuple[str, int], list[tuple[float, int, int]]] = {key: [] for key in inputs}
    with tempfile.TemporaryDirectory() as folder:
        model = small_model(options.corpus, options.backbone, Path(folder))
        for key in tqdm([*inputs] * options.repeats, desc="timing", disable=None):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                runs[key].append(pool.apply(measure, (model, inputs[key])))
    rows = []
    for (shape, size), figures in runs.items():
        seconds, *memory = map(statistics.median, zip(*figures, strict=True))
        rows.append([shape, f"{size:,}", f"{seconds:.1f}", *(f"{b / 1e6:.0f}" for b in memory)])
    print(table(["Input", "Characters", "Seconds", "Results, MB", "Further memory, MB"], rows))


if __name__ == "__main__":
    main()
