"""A new Python process that has imported torch and transformers already, and nothing of ours.

Those imports take seconds, so they are made once, in a process that the others are forked from.
"""

import gc
import multiprocessing
import os
import runpy
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

from transformers import dynamic_module_utils

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["transformers.pipelines", "transformers.trainer"])


def warm_python(*arguments, cwd=None, env=None, status=0):
    """As `helpers.python`, for -c or -m. It runs no exit handlers, and a variable that
    those imports read comes too late, except for HF_MODULES_CACHE."""
    with TemporaryDirectory() as folder:
        outputs = Path(folder, "out"), Path(folder, "err")
        typed = list(map(str, arguments))
        settings = typed, cwd or Path.cwd(), os.environ | (env or {}), outputs
        process = _CONTEXT.Process(target=_run, args=settings)
        process.start()
        process.join(280)
        process.kill()
        run = CompletedProcess(typed, process.exitcode, *(p.read_text("utf-8") for p in outputs))
    assert run.returncode == status, run.stderr[-3000:]
    return run


def _run(arguments, cwd, env, outputs):
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    assert "guji_ner" not in sys.modules
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    if "HF_MODULES_CACHE" in env:
        dynamic_module_utils.HF_MODULES_CACHE = env["HF_MODULES_CACHE"]
        # The path is that of the test's own process, which may have loaded remote code elsewhere.
        sys.path[:] = [each for each in sys.path if not Path(each, "transformers_modules").is_dir()]
    gc.freeze()  # or the collector would walk, and so copy, all that the imports made
    flag, program, *rest = arguments
    sys.argv = [flag, *rest]
    if flag == "-m":
        runpy.run_module(program, run_name="__main__", alter_sys=True)
    else:
        exec(program, {"__name__": "__main__"})
