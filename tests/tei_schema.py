"""The TEI Consortium's schema tei_all, which `make test` fetches."""

import os
import sys
from functools import cache
from pathlib import Path

import pytest
from lxml import etree


@cache
def _schema():
    path = Path(os.environ.get("GUJI_NER_TEI_SCHEMA") or Path(sys.prefix, "schemas", "tei_all.rng"))
    if not path.is_file() and not os.environ.get("CI"):
        pytest.skip(f"TEI's schema is not at {path}; `make test` puts it there")
    return etree.RelaxNG(file=str(path))


def assert_valid_tei(path):
    _schema().assertValid(etree.parse(str(path)))
