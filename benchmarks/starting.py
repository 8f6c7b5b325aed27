"""How long `guji-ner tag --text` takes, against only importing what it needs of transformers.

python benchmarks/starting.py
"""

import argparse
import subprocess
import sys
from functools import partial

from timing import medians

from guji_ner.evaluation.report import table

IMPORTING = "from transformers import BertModel, pipeline"
SIDES = {
    IMPORTING: ["-c", IMPORTING],
    "guji-ner tag --text 蘇軾謫黃州": ["-m", "guji_ner", "tag", "--text", "蘇軾謫黃州"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    sides = {
        name: partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
        for name, arguments in SIDES.items()
    }
    seconds = medians(sides, options.repeats)
    rows = [[name, f"{s:.1f}", f"{s / seconds[IMPORTING]:.2f}"] for name, s in seconds.items()]
    print(table(["Process", "Seconds", "Ratio"], rows))


if __name__ == "__main__":
    main()
