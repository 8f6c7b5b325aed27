"""Tagging a folder in several processes, and after a kill."""

import signal

import pytest
from helpers import RECORDS, in_two_processes, python, warm_python, write

# Killed for good as the Nth of its output files is about to get its name.
KILLED = """
import os, pathlib, signal, sys
from guji_ner.cli.main import main
rename, renamed = pathlib.Path.replace, []
def replace(draft, target):
    if target.suffix:
        renamed.append(target)
        if len(renamed) == int(sys.argv[1]):
            os.kill(os.getpid(), signal.SIGKILL)
    return rename(draft, target)
pathlib.Path.replace = replace
main(sys.argv[2:])
"""

# Exit handlers run last first, so this one runs after the command's own.
REPORTING_ITS_GROUP = """
import atexit, sys, torch, weakref
from guji_ner.cli.main import main
atexit.register(lambda: sys.stdout.write("kept\\n" if group() else "freed\\n"))
assert main(sys.argv[1:]) == 0
group = weakref.ref(torch.distributed.group.WORLD)
"""


@pytest.fixture
def books(tmp_path):
    for number in range(5):
        lines = (record["text"] for record in RECORDS[number : 3 + 5 * number])
        write(tmp_path / "books" / f"shelf{number % 2}" / f"{number}.txt", "\n".join(lines))
    return tmp_path / "books"


def contents(path):
    """Hidden files too: none may be left."""
    files = filter(lambda file: file.is_file(), path.rglob("*"))
    return {file.relative_to(path): file.read_bytes() for file in files}


def tagged_files(output):
    return [line for line in output.splitlines() if line.endswith(".txt")]


@pytest.mark.parametrize(("name", "status"), [("each", 1), ("index.csv", 0)])
def test_two_processes_write_what_one_does(cli, trained, books, tmp_path, name, status):
    command = "tag", books, "--model", trained, "--output"
    if status:
        write(books / "bad.txt", b"\xff")
    cli(*command, tmp_path / "one" / name, status=status)
    program = ["-m", "guji_ner"] if status else [write(tmp_path / "a.py", REPORTING_ITS_GROUP)]
    # The check of the group needs Python's real order of imports, and its real shutting down.
    start = warm_python if status else python
    output = tmp_path / "two" / name
    shared = in_two_processes(*program, *command, output, status=status, start=start)
    assert contents(tmp_path / "two") == contents(tmp_path / "one") != {}
    assert shared.stderr.count(f"{books}/shelf") == 5
    # The group's threads, if still at work when Python shuts down, abort a process that succeeded.
    assert shared.stdout.split() == ([] if status else ["freed", "freed"])


def test_a_killed_run_resumes(cli, trained, books, tmp_path):
    command = "tag", books, "--model", trained, "--output"
    cli(*command, tmp_path / "whole")
    warm_python("-c", KILLED, 3, *command, tmp_path / "out", status=-signal.SIGKILL)
    finished = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*.jsonl")}
    assert len(finished) == 2

    other_flags = cli(*command, tmp_path / "out", "--threshold", 0.5, status=1)
    assert "exists" in other_flags.err
    resumed = cli(*command, tmp_path / "out")
    assert len(tagged_files(resumed.err)) == 2  # the third had been tagged, and is only written
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")
    assert "exists" in cli(*command, tmp_path / "out", status=1).err


def test_one_output_resumes_too_and_a_changed_file_is_tagged_again(cli, trained, books, tmp_path):
    command = "tag", books, "--model", trained, "--decoding", "unconstrained", "--output"
    write(books / "odd.txt", "豐三軾州蘇黃")
    warm_python("-c", KILLED, 1, *command, tmp_path / "out" / "all.conll", status=-signal.SIGKILL)
    write(books / "shelf0" / "0.txt", "王安石")
    assert len(tagged_files(cli(*command, tmp_path / "out" / "all.conll").err)) == 1
    assert cli(*command, tmp_path / "whole" / "all.conll").err.count(".txt") == 6
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_one_process_where_two_were_asked_for_is_refused(trained, books, tmp_path):
    lone = {"ACCELERATE_USE_CPU": "true", "MASTER_ADDR": "127.0.0.1"}
    command = "-m", "guji_ner", "tag", books, "--model", trained, "--output", tmp_path / "out"
    assert "--multi_gpu" in warm_python(*command, env=lone, status=1).stderr
