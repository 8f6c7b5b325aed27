"""Link the places of a chapter to a gazetteer, and print a sample of the links for reading.

python benchmarks/linking.py CHAPTER ADDR_CODES.xlsx
"""

import argparse
import random
from pathlib import Path

import guji_ner
from guji_ner.documents.kinds import PLACE
from guji_ner.resolution.gathering import mentions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter", type=Path)
    parser.add_argument("gazetteer", type=Path)
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    documents = guji_ner.resolve(guji_ner.tag(guji_ner.read(options.chapter)), options.gazetteer)
    places = [mention for mention in mentions(documents) if mention.kind == PLACE]
    linked = [mention for mention in places if mention.keys.get("id")]
    located = sum("latitude" in mention.keys for mention in linked)
    undecided = sum("candidates" in mention.keys for mention in places)
    print(f"{len(places)} places: {len(linked)} linked, {located} with a point, {undecided} open")
    sample = random.Random(options.seed).sample(linked, min(options.sample, len(linked)))
    for mention in sorted(sample, key=lambda mention: mention.offset):
        columns = "id c_name c_admin_type list_from list_to latitude longitude".split()
        row = (str(mention.keys.get(column, "-"))[:14] for column in columns)
        print(mention.year, f"{mention.before[-7:]}【{mention.name}】{mention.after[:7]}", *row)


if __name__ == "__main__":
    main()
