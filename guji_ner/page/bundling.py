"""The modules in `script/` as one script, since a page that is one file can import nothing.

Modules keep to two forms: `import { a, b } from "./name.js";`, and `export` before a declaration
of a constant or a function. They import in one direction only.
"""

import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:const|function|async function) (\w+))", re.MULTILINE)


@cache
def script() -> str:
    """Each module runs in a function of its own, after those that it imports."""
    paths = sorted(Path(__file__).with_name("script").glob("*.js"))
    sources = {path.stem: path.read_text("utf-8") for path in paths}
    needs = {name: [m[2] for m in _IMPORT.finditer(source)] for name, source in sources.items()}
    modules = (_wrapped(name, sources[name]) for name in TopologicalSorter(needs).static_order())
    return "\n".join(['"use strict";', "const modules = {};", *modules])


def _wrapped(name: str, source: str) -> str:
    exported = ", ".join(match[2] for match in _EXPORT.finditer(source))
    body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = modules.\2;", source))
    return f"modules.{name} = (() => {{\n{body}return {{ {exported} }};\n}})();"
