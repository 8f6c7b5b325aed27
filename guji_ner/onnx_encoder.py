"""An exported encoder, run by ONNX Runtime."""

import importlib
import os
import shutil
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

GRAPH = "model.onnx"


class ExportedEncoder(nn.Module):
    """Gives the emissions or, under a BiLSTM, which stays in torch, the last hidden states."""

    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self._session: Any = None

    def open(self, path: str | os.PathLike[str]) -> None:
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

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if self._session is None:
            raise ValueError("an exported model has no encoder unless from_pretrained loads it")
        if self.training:
            raise ValueError("an exported model cannot be trained; train the one that it came from")
        inputs = {"input_ids": input_ids, "attention_mask": attention_mask}
        arrays = {name: tensor.long().cpu().numpy() for name, tensor in inputs.items()}
        return torch.from_numpy(self._session.run(None, arrays)[0]).to(input_ids.device)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.path:
            self.open(self.path)
