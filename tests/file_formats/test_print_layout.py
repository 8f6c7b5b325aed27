from guji_ner.documents.passages import edition_document, passages
from guji_ner.formats.kanripo import parse
from guji_ner.resolution.scope import Scope

FULL = "天下無事百姓安樂四方來朝"


def read(*columns):
    text = "#+PROPERTY: JUAN 1\n" + "".join(f"{column}¶\n" for column in columns)
    return edition_document(text, parse(text, "book.txt"), "book.txt")


def test_a_title_may_fill_several_columns():
    title = ["　　唐故朝散大夫守尚書吏", "　　部郎中河東柳公墓誌銘", "　　并序"]
    document = read(*[FULL] * 4, "(注文/)銘曰", *title, *[FULL] * 4)
    heading = "".join(column.strip() for column in title)
    assert document.edition.heading(len(document.text)) == heading
    scope = Scope(passages([document]))
    section = scope.sections[1]
    assert section.heading == scope.written[section.start : section.body] == heading
    # Stored corrections count on the note's following all of the main text.
    assert scope.written.split() == [FULL * 4 + "銘曰" + heading + FULL * 4, "注文"]


def test_an_indented_paragraph_is_no_title():
    document = read(*[FULL] * 4, "　　按此事本傳不載今據別", "　　本補入唐書", *[FULL] * 4)
    assert [heading.title for heading in document.edition.headings] == []


def test_a_name_in_a_column_of_its_own_heads_a_biography():
    document = read(*[FULL] * 4, "卒", "張華", "張華字茂先范陽方城人也父", *[FULL] * 4)
    assert [heading.title for heading in document.edition.headings] == ["張華"]


def test_a_short_column_ends_a_paragraph_for_the_resolver():
    scope = Scope(passages([read(*[FULL] * 4, "卒於官", *[FULL] * 4)]))
    end = len(FULL) * 4 + 3
    assert scope.paragraph_starts == [0, end]
    assert (scope.mark_at(end), scope.mark_at(len(FULL))) == ("\n", "")
