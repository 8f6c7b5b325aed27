"""The files that are copied into every saved model, and what they are allowed to import."""

import ast
import sys

import pytest
from helpers import ROOT

NOT_SHIPPED = {"__init__", "__main__", "api", "errors"}
SHIPPED = {path.stem for path in (ROOT / "guji_ner").glob("*.py")} - NOT_SHIPPED
ALLOWED = {*sys.stdlib_module_names, "numpy", "torch", "transformers", *(f".{n}" for n in SHIPPED)}


def imports(name):
    """Packages by their top name, and relative imports as they are written."""
    found = set()
    for node in ast.walk(ast.parse((ROOT / "guji_ner" / f"{name}.py").read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name.partition(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level:
            found.add("." * node.level + (node.module or ""))
        elif isinstance(node, ast.ImportFrom):
            found.add(node.module.partition(".")[0])
    return found


@pytest.mark.parametrize("name", sorted(SHIPPED))
def test_a_shipped_file_imports_only_what_is_allowed(name):
    assert imports(name) - ALLOWED == set()


def test_modeling_imports_every_shipped_file_itself():
    """From a folder, transformers 4.57 loads no others."""
    assert {f".{name}" for name in SHIPPED - {"modeling"}} <= imports("modeling")


def test_the_root_holds_only_what_a_saved_model_holds(trained):
    assert {path.stem for path in trained.glob("*.py")} == SHIPPED
