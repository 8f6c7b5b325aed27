"""An exported encoder, run by ONNX Runtime."""

import importlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

GRAPH = "model.onnx"
_NOT_LOADED = "an exported model has no encoder unless from_pretrained loads it"


@contextmanager
def torch_on_one_thread() -> Iterator[None]:
    """Around a call of an exported model, for which torch has little to do.

    After any parallel step, torch's other threads spin on the cores that ONNX Runtime then needs.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class ExportedEncoder(nn.Module):
    """Gives the emissions or, under a BiLSTM, which stays in torch, the last hidden states."""

    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self._session: Any = None  # onnxruntime is optional, so its type cannot be named

    def graph_path(self) -> Path:
        if self.path is None:
            raise ValueError(_NOT_LOADED)
        return self.path

    def open(self, path: str | os.PathLike[str]) -> None:
        """Start a session on the graph at `path`, with as many threads as torch has."""
        try:
            # Not an import statement, which transformers would demand of every saved model.
            runtime = importlib.import_module("onnxruntime")
        except ImportError as error:
            raise ImportError(
                "this model was exported to ONNX: pip install 'guji-ner[onnx]', or onnxruntime"
            ) from error
        options = runtime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Idle threads would spin on the cores that decoding needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.path = Path(path).resolve()
        self._session = runtime.InferenceSession(
            self.path,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than the steps that it joins
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        target = Path(folder, GRAPH)
        target.parent.mkdir(parents=True, exist_ok=True)
        if self.path and self.path != target.resolve():
            shutil.copyfile(self.path, target)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        phrases: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        **others: object,
    ) -> Tensor:
        """The mask may number packed texts. `phrases` are the lexicon's, which stays in torch."""
        if self._session is None:
            raise ValueError(_NOT_LOADED)
        if self.training:
            raise ValueError("an exported model cannot be trained; train the one that it came from")
        refused = [k for k, value in others.items() if value is not None and value is not False]
        if token_type_ids is not None and token_type_ids.any():
            refused.append("token_type_ids other than 0")
        if refused:
            raise ValueError(f"an exported model's graph has no place for {refused[0]}")

        inputs = {"input_ids": input_ids.long(), "attention_mask": attention_mask.long()}
        if phrases is not None:
            inputs["phrases"] = phrases.float()
        arrays = {name: tensor.detach().cpu().numpy() for name, tensor in inputs.items()}
        return torch.from_numpy(self._session.run(None, arrays)[0]).to(input_ids.device)

    # A session can be neither pickled nor copied, so a copy opens the file again.

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.path:
            self.open(self.path)
