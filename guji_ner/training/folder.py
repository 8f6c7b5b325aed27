"""The output folder through a run: claimed, checkpointed, resumed, and filled at the very end."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import GujiNerError
from ..system.outputs import output_file, replacing_model, require_empty

_MARKER = "unfinished.json"


class RunFolder:
    """While a run is unfinished, a marker in its folder says what it was asked to do."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        require_empty(path, overwrite=True)  # for now, only that it is no file
        self.path = path
        self.overwrite = overwrite
        self._marker = path / _MARKER

    def holds_unfinished(self, request: dict[str, Any]) -> bool:
        """Whether an unfinished run of this very request is here. Other content is refused."""
        if not self._marker.exists():
            require_empty(self.path, self.overwrite)
            return False
        earlier = json.loads(self._marker.read_text("utf-8"))
        changed = sorted(key for key in earlier | request if earlier.get(key) != request.get(key))
        has_work = self._checkpoints() or (self.path / "config.json").exists()
        if changed and has_work and not self.overwrite:
            raise GujiNerError(
                f"{self.path} holds an unfinished run with other {', '.join(changed)}; repeat "
                "its command to resume it, or pass --overwrite to start again"
            )
        return not changed

    def claim(self, request: dict[str, Any], keep_checkpoints: bool) -> None:
        """Mark the folder as this request's. Another run's checkpoints must not be resumed."""
        if not keep_checkpoints:
            self._remove_checkpoints()
        with output_file(self._marker, overwrite=True) as stream:
            json.dump(request, stream, indent=2, ensure_ascii=False)

    def last_checkpoint(self, processes: int) -> Path | None:
        """The latest that was written to the end: a kill can cut one short."""
        for checkpoint in reversed(self._checkpoints()):
            try:
                json.loads((checkpoint / "trainer_state.json").read_bytes())  # written last
            except (OSError, ValueError):
                continue
            if len(list(checkpoint.glob("rng_state*.pth"))) >= processes:
                return checkpoint
        return None

    @contextmanager
    def finishing(self, keep_checkpoints: bool) -> Iterator[Path]:
        """A place to write the model. Until that has succeeded, the run can still be resumed."""
        with replacing_model(self.path) as staging:
            yield staging
        self._marker.unlink()
        if not keep_checkpoints:
            self._remove_checkpoints()

    def _checkpoints(self) -> list[Path]:
        found = (p for p in self.path.glob("*") if re.fullmatch(r"checkpoint-\d+", p.name))
        return sorted(found, key=lambda path: int(path.name.partition("-")[2]))

    def _remove_checkpoints(self) -> None:
        for checkpoint in self._checkpoints():
            shutil.rmtree(checkpoint)
