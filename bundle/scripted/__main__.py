"""Label a JSON Lines file of texts by script. A doubtful span gets the label ?."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from guji_ner import Document, GujiNerError, Span
from guji_ner.formats.reading import read_file
from guji_ner.formats.writing import write
from guji_ner.system.outputs import refuse_inputs

from .completion import complete
from .dates import find_dates
from .medical_mining import books_of, with_mined_names
from .medical_terms import listed_terms
from .medicine import MedicalLabeller
from .offices import find_offices
from .titles import label_titles

_LABELLERS = ("dates", "offices", "titles", "medicine", "completion")


def _labelled(labeller: str, texts: Path, sections: Path | None) -> Iterable[Document]:
    documents = read_file(texts, "jsonl", labelled=labeller == "completion")

    def each(find: Callable[[Document], list[Span]]) -> Iterable[Document]:
        progress = tqdm(documents, unit="text", disable=None)
        return (replace(document, spans=tuple(find(document))) for document in progress)

    if labeller == "dates":
        return each(lambda document: find_dates(document.text, document.spans))
    if labeller == "offices":
        return each(lambda document: find_offices(document.text))
    if labeller == "titles":
        return label_titles(documents)
    if labeller == "completion":
        return complete(documents)
    lexicon = listed_terms()
    if sections:
        books = books_of(read_file(sections, "jsonl"))
        if not books:
            raise GujiNerError(f"{sections} has no sections")
        lexicon = with_mined_names(lexicon, books)
    medicine = MedicalLabeller(lexicon)
    return each(lambda document: medicine.find_terms(document.text))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m bundle.scripted", description=__doc__)
    parser.add_argument("labeller", choices=_LABELLERS)
    parser.add_argument("texts", type=Path, help='lines of {"text": ...}, gzipped or not')
    parser.add_argument("--output", type=Path, required=True, help="gzipped if it ends in .gz")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
    parser.add_argument("--sections", type=Path, help="of medical books, to mine names from")
    options = parser.parse_args(arguments)
    if options.sections and options.labeller != "medicine":
        parser.error("only the medicine labeller reads --sections")
    try:
        refuse_inputs([options.output], filter(None, [options.texts, options.sections]))
        documents = _labelled(options.labeller, options.texts, options.sections)
        write(documents, "jsonl", options.output, options.overwrite)
    except (GujiNerError, OSError) as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
