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
from ..emissions import Progress
from ..errors import as_user_error
from ..hub.saving import saving_into
from ..onnx_encoder import ExportedEncoder
from ..pipelines import BMESTaggingPipeline

_LEAST = -60.0  # a log probability; finite, so that gold labels can always overrule the teacher


class Teacher:
    """A trained or exported tagger. Its `fingerprint` changes whenever its answers could."""

    def __init__(self, pipeline: BMESTaggingPipeline) -> None:
        self.pipeline = pipeline
        self.model = pipeline.model
        self.tokenizer = pipeline.tokenizer
        self.tagger = pipeline.tagger(decoding="constrained")
        self.fingerprint = self._fingerprint()

    def log_probabilities(self, texts: Sequence[str], cache: Path, show_progress: bool) -> Tensor:
        """Of each tag, among legal paths, at each position of the `visible` texts (N, K)."""
        cache.mkdir(parents=True, exist_ok=True)
        total = sum(map(len, texts))
        with tqdm(total=total, desc="labelling", unit="char", disable=not show_progress) as bar:
            return torch.cat([self._cached(part, cache, bar.update) for part in pools(texts, len)])

    def embeddings(self, characters: Sequence[str]) -> Tensor:
        """A row (H,) for each character, as the teacher reads it."""
        rows = torch.tensor([self.pipeline.ids[character] for character in characters])
        if self.model.folding is not None:
            rows = self.model.folding.cpu()[rows]
        if not isinstance(self.model.encoder, ExportedEncoder):
            return self.model.get_input_embeddings().weight.detach().float().cpu()[rows]
        with as_user_error("cannot read an exported teacher", "pip install 'guji-ner[onnx]'"):
            import onnx
        weights = onnx.load(self.model.encoder.graph_path()).graph.initializer
        table = next(each for each in weights if each.name.endswith("word_embeddings.weight"))
        return torch.tensor(onnx.numpy_helper.to_array(table))[rows]

    def _cached(self, texts: list[str], cache: Path, progress: Progress) -> Tensor:
        name = hashlib.sha256(json.dumps([self.fingerprint, texts]).encode()).hexdigest()
        path = cache / f"{name[:32]}.safetensors"
        try:
            labels = load_file(path)["log_probabilities"]
            progress(len(labels))
        except (FileNotFoundError, SafetensorError):  # not done, or cut short by a kill
            labels = self._label(texts, progress)
            with saving_into(cache):
                save_file({"log_probabilities": labels}, path)
        return labels

    def _label(self, texts: list[str], progress: Progress) -> Tensor:
        marginals = self.tagger.decoder.marginals(self.tagger.stretches(texts, progress))
        return torch.cat(list(marginals)).log().clamp(min=_LEAST).half()

    def _fingerprint(self) -> str:
        config = self.model.config
        rule = config.sentence_ends, config.closing_marks, config.window, config.context
        settings = [config.tags, rule, config.score_temperature, self.tokenizer.get_vocab()]
        digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
        for _, weights in sorted(self.model.state_dict().items()):
            digest.update(weights.cpu().contiguous().view(torch.uint8).numpy())
        if isinstance(self.model.encoder, ExportedEncoder):
            digest.update(self.model.encoder.graph_path().read_bytes())
        return digest.hexdigest()[:16]
