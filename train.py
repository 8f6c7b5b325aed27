"""The same as `guji-ner train`."""

import sys

from guji_ner.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
