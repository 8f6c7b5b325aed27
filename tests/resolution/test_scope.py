from dataclasses import replace

from marked_text import book, marked

from guji_ner.documents.marks import Pause
from guji_ner.resolution.scope import Scope


def clauses(scope):
    found = {scope.clause(at) for at, character in enumerate(scope.text) if character.isalpha()}
    return [scope.written[each.start : each.stop] for each in sorted(found, key=min)]


def test_clauses_end_at_the_texts_marks_and_at_the_models_pauses():
    bare = replace(marked("乃自稱太宗在藩"), pauses=(Pause(3, "。"), Pause(7, "。")))
    scope = Scope([marked("帝崩，太子立。"), bare])
    assert clauses(scope) == ["帝崩", "太子立", "乃自稱", "太宗在藩"]
    assert [scope.mark_at(at) for at in (1, 2, 11)] == ["", "，", "。"]
    assert [scope.mark_before(at) for at in (0, 1, 3, 11)] == ["\n", "", "，", "。"]
    assert scope.punctuated(9, 13) == "自称。太宗"


def test_each_section_has_its_heading():
    scope = Scope(book("天下大亂。\n李諤傳\n諤好學。\n諤卒。\n王建傳\n建好詩。"))
    assert [(each.heading, scope.written[each.body : each.end]) for each in scope.sections] == [
        ("", "天下大亂。\n"),
        ("李諤傳", "諤好學。\n諤卒。\n"),
        ("王建傳", "建好詩。"),
    ]
