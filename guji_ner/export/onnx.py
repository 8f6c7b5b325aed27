"""A copy of a model whose encoder runs in ONNX Runtime, in fp32 or int8."""

import copy
import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ..bundled import located
from ..errors import GujiNerError
from ..hub.card import rewrite_card_for_export
from ..hub.loading import load_pipeline
from ..hub.saving import saving_into
from ..hub.tokenizer import save_tokenizer
from ..modeling import RobertaForBMESTagging
from ..onnx_encoder import GRAPH
from ..origin import CARD, write_as_loaded
from ..packed_rows import encode_packed
from ..pipelines import BMESTaggingPipeline
from ..system.outputs import replacing_model, require_empty
from .quantisation import even_out, quantise

logger = logging.getLogger(__name__)


class _Graph(nn.Module):
    """What is exported: the encoder for packed rows and, if there is no BiLSTM, the heads."""

    def __init__(self, model: RobertaForBMESTagging) -> None:
        super().__init__()
        self.encoder = model.torch_encoder
        self.head = _side_by_side(model) if model.bilstm is None else nn.Identity()

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, phrases: Tensor | None = None
    ) -> Tensor:
        return self.head(encode_packed(self.encoder, input_ids, attention_mask, phrases))


def _side_by_side(model: RobertaForBMESTagging) -> nn.Linear:
    """One layer that gives the emissions, and after them any scores of pauses."""
    heads = [head for head in (model.classifier, model.pause_classifier) if head is not None]
    joined = nn.Linear(heads[0].in_features, sum(head.out_features for head in heads))
    joined.weight.data = torch.cat([head.weight.data for head in heads])
    joined.bias.data = torch.cat([head.bias.data for head in heads])
    return joined


def export(name: str, output: Path, *, int8: bool, overwrite: bool) -> None:
    """Write the model `name` into `output`, as a folder that loads like any other."""
    if not all(map(find_spec, ("onnx", "onnxruntime", "onnxscript"))):
        raise GujiNerError("exporting needs the extra onnx: pip install 'guji-ner[onnx]'")
    name = located(name)
    if Path(name).resolve() == output.resolve():
        raise GujiNerError("an exported model cannot be trained, so give it a folder of its own")
    require_empty(output, overwrite)
    ner = load_pipeline(name, "cpu", dtype=torch.float32)
    if ner.model.config.exported:
        raise GujiNerError(f"{name} is exported already; export the model that it came from")

    with replacing_model(output) as staging:
        if int8:
            _write_int8_graph(ner, staging / GRAPH)
        else:
            _write_graph(ner.model, staging / GRAPH)
        with saving_into(output):
            _without_encoder(ner.model).save_pretrained(staging)
            save_tokenizer(ner.tokenizer, staging)
        (original,) = ner.model.origins
        if CARD in original.files:  # it takes the place of the plain card that saving wrote
            (staging / CARD).unlink()
        write_as_loaded(staging, original)
        rewrite_card_for_export(staging / CARD, output, int8)
    logger.info("saved the exported model in %s", output)


def _write_int8_graph(ner: BMESTaggingPipeline, path: Path) -> None:
    even_out(ner.model, ner.tokenizer)
    with tempfile.TemporaryDirectory() as scratch:
        _write_graph(ner.model, Path(scratch, GRAPH))
        logger.info("quantising it")
        with _exporters_silenced():
            quantise(Path(scratch, GRAPH), path)


def _write_graph(model: RobertaForBMESTagging, path: Path) -> None:
    logger.info("tracing the encoder")
    model.torch_encoder.set_attn_implementation("eager")  # sdpa would get a slow guard for NaN
    inputs = {
        "input_ids": torch.zeros(2, 3, dtype=torch.long),
        "attention_mask": torch.tensor([[1, 1, 1], [1, 1, 0]]),
    }
    if model.lexicon is not None:  # its search has no form in ONNX, so the graph gets its result
        inputs["phrases"] = torch.zeros(2, 3, model.config.encoder_config.hidden_size)
    # Given names in place of these, torch 2.6 fixes the sizes to the example's without a word.
    shape = dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
    with _exporters_silenced():
        program: Any = torch.onnx.export(
            _Graph(model).eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=["emissions" if model.bilstm is None else "hidden_states"],
            dynamic_shapes=(shape,) * len(inputs),
            dynamo=True,
            optimize=True,  # off in torch 2.6, and only folded weights can be quantised
            verbose=False,
        )
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    program.save(path, external_data=False)


def _without_encoder(model: RobertaForBMESTagging) -> RobertaForBMESTagging:
    """What stays in torch: folding, the lexicon, the BiLSTM and the CRF."""
    config = copy.deepcopy(model.config)
    config.exported = True
    shell = RobertaForBMESTagging(config)
    kept = {key: x for key, x in model.state_dict().items() if not key.startswith("encoder.")}
    shell.load_state_dict(kept, strict=True)
    return shell


@contextmanager
def _exporters_silenced() -> Iterator[None]:
    """They warn of torchvision, of their own deprecations and of steps that do not apply."""
    logging.disable(logging.WARNING)
    handler = logging.NullHandler()  # or `logging.warning` would give the root logger a handler
    logging.root.addHandler(handler)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(handler)
        logging.disable(logging.NOTSET)
