"""What a command costs in a process of its own. It needs Linux."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    """Of processor time, which other work on the machine changes little."""
    peak_megabytes: float


def cost_of(*arguments: object, package: Path | None = None) -> Cost:
    """`package` is the folder that holds another release's `guji_ner`."""
    environment: Mapping[str, str] = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    command = [sys.executable, "-P", "-m", "guji_ner", *map(str, arguments)]
    with TemporaryFile() as errors:
        process = subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
