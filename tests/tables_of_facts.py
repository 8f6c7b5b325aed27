"""A short life, and the rows of its tables."""

import csv

import guji_ner

LIFE = (
    "[張守真]，字[元素]，{青州}{益都}人。父[文禮]，(大理寺丞)。[守真]<咸平三年>舉進士，授{華州}(推官)。"
    "<景德二年三月>，遷(著作佐郎)、知{臨海縣}。\n<天禧四年五月>卒，年五十有六。"
)


def rows_of(documents, table, folder):
    guji_ner.write(documents, folder / "made.csv", table, overwrite=True)
    with (folder / "made.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
