import json

from helpers import columns, write


def test_check_finds_what_would_spoil_training(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shared = "蘇軾謫黃州而不怨。", "B-NR E-NR O B-NS E-NS O O O O"
    write(
        tmp_path / "t.txt", columns(shared, ("齊守黃州", "S-NG O O O"), ("齊也。", "S-NS E-NR O"))
    )
    write(tmp_path / "d.txt", columns(("蜀齊", "S-NS O"), shared))
    found = json.loads(cli("check", "t.txt", "--dev", "d.txt", "--json").out)
    assert found["sizes"]["corpus"] == {
        "documents": 3,
        "sentences": 3,
        "characters": 16,
        "longest_sentence": 9,
        "entities": 4,
        "distinct_names": 3,
        "types": {"NG": 1, "NR": 1, "NS": 2},
    }
    assert found["ill_formed"] == [{"where": "t.txt:17", "text": "也", "tags": ["E-NR"]}]
    assert found["overlap"] == {
        "sentences": [{"where": "d.txt:4", "text": shared[0]}],
        "entities_seen": 2,
    }
    assert (
        "Names labelled in different ways: 2\n"
        "- 齊: NG 1, first at t.txt:11; NS 1, first at t.txt:16\n"
        "- 黃州: NS 2, first at t.txt:4; unmarked 1, first at t.txt:13\n"
    ) in cli("check", "t.txt", "--dev", "d.txt").out


def test_check_goes_on_after_a_bad_file(cli, tmp_path):
    write(tmp_path / "a.txt", "蜀\tX\n")
    write(tmp_path / "b.guner", "{蜀|LOC}")
    output = cli("check", tmp_path, status=1)
    assert "type LOC" in output.out
    assert "a.txt:1: unknown tag" in output.err


def test_a_type_in_another_case_or_width_is_pointed_out(cli, tmp_path):
    path = write(tmp_path / "a.guner", "{蜀|NS}{齊|NS}\n{楚|ns}\n{趙|ＮＳ}")
    warnings = cli("check", path).err
    assert "a.guner:2: ns and NS count as two types" in warnings
    assert "a.guner:3: ＮＳ and NS count as two types" in warnings
    assert cli("check", path, "--rename-types", "ns=NS", "ＮＳ=NS").err == ""
