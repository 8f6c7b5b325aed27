"""What a teacher thinks of each position, worked out a part at a time and kept on disk."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from ..batching import pools
from ..characters import CharacterIds
from ..emissions import Progress
from ..errors import as_user_error
from ..onnx_encoder import ExportedEncoder
from ..pipelines import BMESTaggingPipeline

_LEAST = -60.0  # a log probability; finite, so that gold labels can always overrule the teacher


class Teacher:
    def __init__(self, pipeline: BMESTaggingPipeline) -> None:
        self.pipeline = pipeline
        self.model = pipeline.model
        self.tokenizer = pipeline.tokenizer
        self.tagger = pipeline.tagger(decoding="constrained")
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
        if not isinstance(self.model.encoder, ExportedEncoder):
            return (
                self.model.get_input_embeddings()
                .get_parameter("weight")
                .detach()
                .float()
                .cpu()[ids]
            )
        with as_user_error("cannot read an exported teacher", "pip install 'guji-ner[onnx]'"):
            import onnx
        weights = onnx.load(self.model.encoder.graph_path()).graph.initializer
        table = next(w for w in weights if w.name.endswith("word_embeddings.weight"))
        return torch.tensor(onnx.numpy_helper.to_array(table))[ids]

    def _label(self, texts: list[str], progress: Progress) -> Tensor:
        marginals = self.tagger.decoder.marginals(self.tagger.stretches(texts, progress))
        return torch.cat(list(marginals)).log().clamp(min=_LEAST).half()

    def _fingerprint(self) -> str:
        config = self.model.config
        rule = config.sentence_ends, config.closing_marks, config.window, config.context
        said = [config.tags, rule, config.score_temperature, self.tokenizer.get_vocab()]
        digest = hashlib.sha256(json.dumps(said, sort_keys=True).encode())
        for _, weights in sorted(self.model.state_dict().items()):
            digest.update(weights.cpu().contiguous().view(torch.uint8).numpy())
        if isinstance(self.model.encoder, ExportedEncoder):
            digest.update(self.model.encoder.graph_path().read_bytes())
        return digest.hexdigest()[:16]
