import re

import pytest
from marked_text import marked, resolved, values

TEXT = "[李諤]字士恢，{趙郡}人。<開皇三年>，[諤]為{杭州}刺史。<明年>，[士恢]卒，年六十。"


@pytest.mark.parametrize("aid", ["\u200b", "㆑", "ヲ㆒"])
def test_a_text_is_resolved_as_if_it_had_no_reading_marks(aid):
    written = marked(re.sub(r"(\w)", rf"\1{aid}", TEXT))
    (clean,), (found,) = resolved(TEXT), resolved(written)
    assert values("identity", [clean], "NR") == ["李諤"] * 3
    assert (found.text, found.spans) == (written.text, written.spans)
    assert [span.extra for span in found.spans] == [span.extra for span in clean.spans]
    said = [(found.text[f.start : f.end].replace(aid, ""), f.value) for f in found.facts]
    assert said == [(clean.text[f.start : f.end], f.value) for f in clean.facts]


def test_a_name_that_is_all_in_kana_stays_a_name():
    assert values("identity", resolved("[ザビエル]至ル。[ヤジロウ]從フ。")) == [
        "ザビエル",
        "ヤジロウ",
    ]
