"""Which characters a vocabulary lacks, and which of its own can stand for them."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from functools import cache
from typing import Any, NamedTuple

from opencc import OpenCC

# Radicals, which text copied from PDFs has for characters, then the ideographs.
_BLOCKS = (0x2E80, 0x2FD5), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF)
_MARKS = dict(zip(",;:!?()｡“”‘’", "，；：！？（）。「」『』", strict=True))
_REGIONAL = ("tw2t", "hk2t", "t2tw", "t2hk")
_SCRIPT_SHARE = 0.2  # of the characters that tell, for a corpus to count as using a script


@cache
def _table(conversion: str) -> dict[str, str]:
    """What one of OpenCC's conversions, or NFKC, does to each character that stands alone."""
    characters = [chr(code) for first, last in _BLOCKS for code in range(first, last + 1)]
    text = "\n".join(characters)
    nfkc = conversion == "NFKC"
    changed = unicodedata.normalize("NFKC", text) if nfkc else OpenCC(conversion).convert(text)
    pairs = zip(characters, changed.split("\n"), strict=True)
    return {old: new for old, new in pairs if old != new and len(new) == 1}


def _forms(character: str, spellings: Iterable[str], scripts: Iterable[str]) -> list[str]:
    """The nearest first. Only one step changes the script: 髮 is 发, but not therefore 發."""
    forms = [character]
    for step in ["NFKC"], spellings, scripts, _REGIONAL:
        forms += [_table(name).get(form, form) for form in forms for name in step]
        forms = list(dict.fromkeys(forms))
    return forms


class Folding(NamedTuple):
    folds: dict[str, str]  # to a character of the vocabulary that is not itself folded
    missing: list[str]  # those of the corpus that have no known form, the commonest first


def plan_folding(vocabulary: Container[str], counts: Counter[str]) -> Folding:
    """A character is read as a form that training shows, or else as one that the encoder knows.

    One that is in both the vocabulary and the corpus is never folded.
    """
    evidence = {
        towards: sum(n for character, n in counts.items() if character in _table(away))
        for towards, away in (("s2t", "t2s"), ("t2s", "s2t"))
    }
    scripts = [s for s, n in evidence.items() if n > _SCRIPT_SHARE * sum(evidence.values())]
    # Japanese spellings reuse classical characters, as 弁 for 辨, so they serve only unknown ones.
    unknown = (*_REGIONAL, "jp2t"), tuple(evidence)
    others = _MARKS | {second: first for first, second in _MARKS.items()}

    def rank(character: str) -> int:
        return (character in vocabulary) * (1 + bool(counts[character]))

    folds = {}
    changed = (_table(name) for name in ("NFKC", *unknown[0], *unknown[1]))
    for character in sorted(set(others).union(*changed)):
        steps = (_REGIONAL, scripts) if character in vocabulary else unknown
        if (
            best := max([*_forms(character, *steps), *others.get(character, "")], key=rank)
        ) != character:
            folds[character] = best
    folds = {character: folds.get(form, form) for character, form in folds.items()}
    return Folding(folds, [c for c, _ in counts.most_common() if not rank(c) and c not in folds])


def coverage(vocabulary: Container[str], counts: Counter[str]) -> dict[str, Any]:
    """How many of a corpus's characters are known, can be folded, and are missing."""
    folds, missing = plan_folding(vocabulary, counts)
    return {
        "known": sum(n for character, n in counts.items() if character in vocabulary),
        "folded": [
            {"character": c, "form": folds[c], "count": n}
            for c, n in counts.most_common()
            if c in folds
        ],
        "missing": [{"character": c, "count": counts[c]} for c in missing],
    }
