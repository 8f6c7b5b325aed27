"""An encoder's matrix products in int8.

ONNX Runtime rounds a whole input to 256 levels, and a few of BERT's channels are so large that they
would leave the others hardly any. So those are first scaled down, and their weights up, as in Xiao
et al.'s SmoothQuant. That halves the error of the emissions.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import PreTrainedTokenizerBase

from ..characters import CharacterIds
from ..modeling import RobertaForBMESTagging

# Which channels are large depends on the encoder and hardly on the text.
_SAMPLE = (
    "元豐三年，蘇軾謫黃州。太陽病，頭痛發熱，桂枝湯主之。子曰：「學而時習之，不亦說乎？」",
    "項籍者，下相人也，字羽。初起時，年二十四。其季父項梁，梁父即楚將項燕，為秦將王翦所戮者也。",
    "初命晉大夫魏斯趙籍韓虔為諸侯",
    "王曰：「善。」",
)


class _Evened(nn.Module):
    """The same function as `linear`, whose input channels have reached the sizes `largest`."""

    def __init__(self, linear: nn.Linear, largest: Tensor) -> None:
        super().__init__()
        usual = largest.quantile(0.75).clamp(min=1e-6)
        # The square root shares an outsized channel's burden between its input and its weights.
        scale = (largest / usual).clamp(min=1).sqrt()
        linear.weight.data = linear.weight.data * scale
        self.linear = linear
        self.factor = nn.Parameter(1 / scale)

    def forward(self, hidden: Tensor) -> Tensor:
        return self.linear(hidden * self.factor)


@torch.no_grad()
def even_out(model: RobertaForBMESTagging, tokenizer: PreTrainedTokenizerBase) -> None:
    """Measure the inputs of the encoder's linear layers on the sample, and rescale each layer."""
    linears = {name: m for name, m in model.encoder.named_modules() if isinstance(m, nn.Linear)}
    largest: dict[nn.Module, Tensor] = {m: torch.zeros(m.in_features) for m in linears.values()}

    def measure(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        largest[linear] = largest[linear].maximum(inputs[0].abs().amax((0, 1)))

    hooks = [linear.register_forward_pre_hook(measure) for linear in linears.values()]
    for text in _SAMPLE:
        ids = torch.tensor([CharacterIds(tokenizer).encode(text[: model.config.window])])
        model.emit(ids, torch.ones_like(ids))
    for hook in hooks:
        hook.remove()
    for name, linear in linears.items():
        model.encoder.set_submodule(name, _Evened(linear, largest[linear]))


def quantise(source: Path, target: Path) -> None:
    """Every matrix product of the graph but the head's, which is small and decides the tags."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    graph = onnx.load(source)
    products = [node.name for node in graph.graph.node if node.op_type == "MatMul"]
    head = products[-1:] if graph.graph.output[0].name == "emissions" else []
    del graph
    # Weights of 7 bits: with 8, sums saturate on processors that lack VNNI.
    quantize_dynamic(
        source, target, ["MatMul"], per_channel=True, reduce_range=True, nodes_to_exclude=head
    )
