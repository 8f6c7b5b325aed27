"""Where a model's weights came from, and the card and licence that therefore go with them.

transformers saves weights and config alone. Here a saved folder also gets a card that is true of
it, and the terms of each trained tagger whose weights it holds.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

CARD, RECORD = "README.md", "training.json"
BASE_TERMS = "LICENSE-base-model.md"  # so named that it is uploaded with the model
LICENSES = ("LICENSE", "LICENSE.md", "LICENSE.txt", BASE_TERMS)
TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
UNKNOWN_LICENSE = "unknown"

BUNDLED = "bundled"
BUNDLED_FOLDER = Path(__file__).with_name(BUNDLED) / "model"  # only in the installed package

_EXAMPLE_MODEL = re.compile(r'(?<=pipeline\("token-classification", model=)"(?:[^"\\]|\\.)*"')
_LICENSE = re.compile(r"""(?m)^license: *["']?([\w.+-]+)""")
_UNMEASURED = "It was saved by `save_pretrained`, which knows neither its data nor its scores."
_PLAIN_CARD = """\
---
language:
- lzh
license: {license}
library_name: transformers
pipeline_tag: token-classification
{base_model}tags:
- guji-ner
- named-entity-recognition
- classical-chinese
---

# A tagger for Classical Chinese

Its entity types are {types}.{start}
{unmeasured}

```python
from transformers import pipeline

ner = pipeline("token-classification", model="", trust_remote_code=True)
print(ner("元豐三年，蘇軾謫黃州。"))
```
{terms}"""


def located(name: str) -> str:
    """Where a model is. As with names on the Hub, a model's folder of the same name wins."""
    is_bundled = name == BUNDLED and not Path(name, "config.json").is_file()
    return str(BUNDLED_FOLDER) if is_bundled and BUNDLED_FOLDER.is_dir() else name


def public_name(model: str) -> str:
    """Fit to publish: a folder is given without its path."""
    path = Path(model)
    if path == BUNDLED_FOLDER:
        return BUNDLED
    return path.resolve().name if path.is_dir() else model


def point_example_at(card: str, location: str) -> str:
    """Make the card's example load this repository or folder."""
    return _EXAMPLE_MODEL.sub(lambda _: json.dumps(location, ensure_ascii=False), card)


@dataclass(frozen=True)
class Origin:
    """A model that weights were loaded from. Of a bare encoder, no `files` are kept."""

    name: str
    is_on_hub: bool
    files: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def terms(self) -> str:
        """Its card and licences as one text."""
        texts = (self.files[file] for file in (CARD, *LICENSES) if file in self.files)
        return point_example_at("\n\n".join(texts), self.name)


def terms_of(origins: Sequence[Origin]) -> str:
    return "\n\n".join(dict.fromkeys(origin.terms for origin in origins if origin.terms))


def license_in(terms: str) -> str:
    """The first licence that the metadata of a card in these terms names."""
    named = (name for name in _LICENSE.findall(terms) if name != UNKNOWN_LICENSE)
    return next(named, UNKNOWN_LICENSE)


def write_as_loaded(folder: Path, origin: Origin) -> None:
    """For weights that are just those of `origin`: its own card, licences and tokenizer."""
    for file, text in origin.files.items():
        if not (folder / file).exists():
            own = point_example_at(text, folder.as_posix()) if file == CARD else text
            (folder / file).write_text(own, "utf-8")


def write_as_changed(folder: Path, origins: Sequence[Origin], types: Sequence[str]) -> None:
    """For any other weights: the terms that they inherit, and a card that claims no scores.

    A card that someone else has put in the folder stays.
    """
    terms = terms_of(origins)
    if terms:
        (folder / BASE_TERMS).write_text(terms, "utf-8")
    card = folder / CARD
    if card.exists():
        present = point_example_at(card.read_text("utf-8", errors="replace"), "")
        outdated = [point_example_at(origin.files.get(CARD, ""), "") for origin in origins]
        if present in outdated:
            (folder / RECORD).unlink(missing_ok=True)
        elif _UNMEASURED not in present:
            return
    on_hub = [origin.name for origin in origins if origin.is_on_hub]
    names = " and ".join(f"`{origin.name}`" for origin in origins)
    text = _PLAIN_CARD.format(
        license=license_in(terms),
        base_model=f"base_model: {on_hub[0]}\n" if on_hub else "",
        types=", ".join(f"`{name}`" for name in types),
        start=f" Its weights started from those of {names}." if names else "",
        unmeasured=_UNMEASURED,
        terms=f"\nThe terms in [{BASE_TERMS}]({BASE_TERMS}) apply to it.\n" if terms else "",
    )
    card.write_text(point_example_at(text, folder.as_posix()), "utf-8")


def name_common_class(folder: Path) -> None:
    """transformers 5 saves a tokenizer under the name of a class that transformers 4 lacks."""
    path = folder / "tokenizer_config.json"
    config = json.loads(path.read_text("utf-8"))
    config |= {"tokenizer_class": "PreTrainedTokenizerFast", "split_special_tokens": True}
    path.write_text(json.dumps(config, indent=2, ensure_ascii=False) + "\n", "utf-8")
