"""The same as `guji-ner push`."""

import sys

from guji_ner.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["push", *sys.argv[1:]]))
