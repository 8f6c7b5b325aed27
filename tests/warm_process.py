"""New Python processes that have imported the heavy libraries already, and nothing of ours.

Those imports take seconds, so a server makes them once and forks a process for each command.
Commands reach it through an executable that stands in for `python`, as it then does in
`sys.executable`. So the processes that a command starts in its turn are warm too.
"""

import atexit
import os
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

WITH_TRANSFORMERS = "transformers.pipelines", "transformers.trainer"
TORCH_ALONE = "torch._dynamo", "torch.distributed.tensor", "scipy.optimize"
"""For a process that needs another transformers, or variables that the Hub's client reads once."""

_PYTHON, _VARIABLES = sys.executable, dict(os.environ)  # before any test has changed them
_FORKING = Path(__file__).with_name("forking_python.py")


@cache
def warm_interpreter(modules=WITH_TRANSFORMERS):
    """The path of the executable. Its server lives as long as this process."""
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    address, executable = Path(folder.name, "socket"), Path(folder.name, "python")
    client = shlex.join([_PYTHON, "-ISB", str(_FORKING), "ask", str(address)])
    executable.write_text(f'#!/bin/sh\nexec {client} "$@"\n')
    executable.chmod(0o700)
    command = _PYTHON, "-P", _FORKING, "serve", address, executable, *modules
    server = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=_VARIABLES
    )
    atexit.register(server.communicate)
    assert server.stdout.readline() == b"ready\n"
    return str(executable)
