"""What a teacher thinks of each position, worked out a part at a time and kept on disk."""

import hashlib
import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from ..batches import POOL, in_batches, padded, pools
from ..characters import CharacterIds
from ..decoding import Stretch
from ..errors import as_user_error
from ..tagging import Tagger

_LEAST = -60.0  # a log probability; finite, so that gold labels can always overrule the teacher


class Teacher:
    def __init__(self, ner: Any) -> None:
        self.model, self.tokenizer, self.device = ner.model, ner.tokenizer, ner.device
        self.fingerprint = self._fingerprint()

    def log_probabilities(self, texts: Sequence[str], cache: Path, show_progress: bool) -> Tensor:
        """Of each tag, among legal paths, at each position of the `visible` texts (N, tags)."""
        cache.mkdir(parents=True, exist_ok=True)
        total, parts = sum(map(len, texts)), []
        with tqdm(total=total, desc="labelling", unit="char", disable=not show_progress) as bar:
            for part in pools(texts, len):
                name = hashlib.sha256(json.dumps([self.fingerprint, part]).encode()).hexdigest()
                path = cache / f"{name[:32]}.safetensors"
                try:
                    parts.append(load_file(path)["log_probabilities"])
                    bar.update(len(parts[-1]))
                except (FileNotFoundError, SafetensorError):  # not done, or cut short by a kill
                    parts.append(self._label(part, bar.update))
                    save_file({"log_probabilities": parts[-1]}, path)
        return torch.cat(parts)

    def embeddings(self, characters: Sequence[str]) -> Tensor:
        ids = torch.tensor(list(map(CharacterIds(self.tokenizer).__getitem__, characters)))
        if self.model.folding is not None:
            ids = self.model.folding.cpu()[ids]
        if not self.model.config.exported:
            return self.model.get_input_embeddings().weight.detach().float().cpu()[ids]
        with as_user_error("cannot read an exported teacher", "pip install 'guji-ner[onnx]'"):
            import onnx
        weights = onnx.load(self.model.encoder.path).graph.initializer
        table = next(w for w in weights if w.name.endswith("word_embeddings.weight"))
        return torch.tensor(onnx.numpy_helper.to_array(table))[ids]

    def _label(self, texts: list[str], progress: Any) -> Tensor:
        ids = CharacterIds(self.tokenizer)
        tagger = Tagger(
            self.model, ids, decoding="constrained", device=self.device, progress=progress
        )
        marginals = partial(_marginals, self.model)
        rows = in_batches(
            marginals, tagger.stretches(texts), lambda s: len(s.characters), POOL // 4
        )
        return torch.cat(list(rows)).log().clamp(min=_LEAST).half()

    def _fingerprint(self) -> str:
        config = self.model.config
        rule = config.sentence_ends, config.closing_marks, config.window, config.context
        said = [config.tags, rule, config.score_temperature, self.tokenizer.get_vocab()]
        digest = hashlib.sha256(json.dumps(said, sort_keys=True).encode())
        for _, weights in sorted(self.model.state_dict().items()):
            digest.update(weights.cpu().contiguous().view(torch.uint8).numpy())
        if config.exported:
            digest.update(self.model.encoder.path.read_bytes())
        return digest.hexdigest()[:16]


@torch.no_grad()
def _marginals(model: Any, batch: list[Stretch]) -> list[Tensor]:
    emissions, mask = padded([s.emissions for s in batch], 0, batch[0].emissions.device)
    lattice = model.lattice(emissions, mask).tempered(model.config.score_temperature).legal()
    rows = zip(lattice.marginals().cpu(), batch, strict=True)
    return [row[int(stretch.restarts) : len(stretch.characters)] for row, stretch in rows]
