"""A scholar's steps in random order. No decision may be lost or invented on the way."""

import random
import re

import pytest
from corrected_text import rows_of, saved
from helpers import with_names, write

import guji_ner
from guji_ner.documents.passages import passages

LINES = [
    "貞觀四年春，詔遣李靖將兵三萬往攻定襄而克之。",
    "五年秋，復命侯君集率眾北出雁門以備不虞。",
    "明年冬，房玄齡與杜如晦自洛陽還至長安，上大悅。",
]
NAMES = {
    "T": "貞觀四年 五年 明年",
    "NR": "李靖 侯君集 房玄齡 杜如晦 大悅",
    "NS": "定襄 雁門 洛陽 長安",
}
LONGER = {"李靖": "遣李靖", "雁門": "出雁門", "洛陽": "自洛陽"}
EMENDATIONS = [("將兵", "將精兵"), ("率眾", "帥眾"), ("還至", "還"), ("詔", "敕"), ("不虞", "非常")]


def book(kind, folder):
    if kind == "text":
        return write(folder / "book.txt", "\n".join(LINES))
    if kind == "kanripo":
        lines = "".join(f"　{line[:9]}¶\n{line[9:]}¶\n" for line in LINES)
        return write(folder / "book.txt", f"<pb:KR2a0000_WYG_001-1a>¶\n{lines}")
    body = "".join(f"<p>{line}</p>" for line in LINES)
    body = body.replace("侯君集", '<persName key="A1"><surname>侯</surname><lb/>君集</persName>')
    tei = f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'
    return write(folder / "book.xml", tei)


def decided(documents):
    """For each name that a person has spoken of: its type and its person, or None."""
    said = {}
    for passage in passages(documents):
        for span in filter(lambda span: span.is_decided, passage.spans):
            said[passage.text[span.start : span.end]] = span.label, span.given("identity")
        said |= {passage.text[each.start : each.end]: None for each in passage.verdicts}
        assert not {(s.start, s.end) for s in passage.spans} & {v[:2] for v in passage.verdicts}
    return said


class Scholar:
    def __init__(self, seed, kind, folder):
        self.random, self.folder = random.Random(seed), folder
        self.first = self.documents = with_names(guji_ner.read(book(kind, folder)), **NAMES)
        self.emendations = self.random.sample(EMENDATIONS, 3)
        self.expected, self.files = {}, []

    def correct(self, documents=None):
        """Edits one row. In a table that was made earlier, it is that of an untouched name."""
        rows = rows_of(documents or self.documents, self.folder)
        touched = "".join(self.expected)
        rows = [row for row in rows if not documents or row["name"] not in touched]
        if not rows:
            return
        row = self.random.choice(rows)
        name = row["name"]
        label, identity = self.expected.get(name) or (row["type"], None)
        edit = self.random.choice(["type", "delete", "edge", "person"])
        if edit == "delete":
            row["type"], self.expected[name] = "", None
        elif edit == "edge" and name in LONGER:
            self.expected.pop(name, None)
            row["name"], self.expected[LONGER[name]] = LONGER[name], (label, identity)
        elif edit == "person":
            row["identity"] = f"某{len(self.files)}"
            self.expected[name] = label, row["identity"]
        else:
            row["type"] = self.random.choice([each for each in ("NO", "NB") if each != label])
            self.expected[name] = row["type"], identity
        self.files.append(saved(rows, self.folder / f"{len(self.files)}.csv"))
        self.documents = guji_ner.correct(self.documents, self.files[-1])

    def merge_another_persons_table(self):
        self.correct(self.first)

    def apply_an_old_file(self):
        if self.files:
            self.documents = guji_ner.correct(self.documents, self.random.choice(self.files))

    def tag(self):
        some = {k: " ".join(self.random.sample(v.split(), 3)) for k, v in NAMES.items()}
        self.documents = with_names(self.documents, **some)

    def resolve(self):
        places = write(self.folder / "places.csv", f"name,id\n長安,p{self.random.randrange(9)}\n")
        self.documents = guji_ner.resolve(self.documents, places)

    def save(self, suffix=None, emendation=("", "")):
        path = self.folder / f"{len(self.files)}.{suffix or self.random.choice(['jsonl', 'xml'])}"
        guji_ner.write(self.documents, path, overwrite=True)
        self.documents = guji_ner.read(write(path, path.read_text("utf-8").replace(*emendation, 1)))
        if self.expected:
            self.files.append(path)

    def emend(self):
        if self.emendations:
            self.save("xml", self.emendations.pop())


@pytest.mark.parametrize("kind", ["text", "kanripo", "tei"])
@pytest.mark.parametrize("seed", range(12))
def test_no_decision_is_lost_or_invented_and_the_order_of_files_is_free(seed, kind, tmp_path):
    scholar = Scholar(seed, kind, tmp_path)
    steps = [name for name in vars(Scholar) if re.match("[a-z]", name)] + ["correct"]
    for step in scholar.random.choices(steps, k=16):
        getattr(scholar, step)()
        assert decided(scholar.documents) == scholar.expected, step
    for _ in range(2 if scholar.files else 0):
        scholar.random.shuffle(scholar.files)
        assert decided(guji_ner.correct(scholar.first, *scholar.files)) == scholar.expected
