from marked_text import marked, resolved


def test_the_table_of_contents_tells_no_lives():
    def kinds(chapter):
        (document,) = resolved(marked("[趙抃]子[屼]", extra={"chapter": chapter}))
        return [fact.kind for fact in document.facts]

    assert (kinds("卷三百十六"), kinds("0")) == (["kin"], [])
