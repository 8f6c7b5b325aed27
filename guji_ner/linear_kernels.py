"""The quickest matrix products that torch has for tagging on a CPU.

Most of tagging is the encoder's linear layers. torch gives them to MKL, which keeps its best
kernels for Intel's processors. oneDNN, which torch also ships, chooses by what a processor can do.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode

# oneDNN compiles a kernel for each new shape, which a smaller batch would not repay.
_LEAST_POSITIONS = 128
# It also keeps them all, at about half a megabyte each, so the number of rows is rounded up.
_ROWS_AT_A_STEP = 32


def quickest_linear(positions: int, device: torch.device) -> AbstractContextManager[object]:
    """A context for one call of a model, without gradients, on a batch of this many positions."""
    pays = device.type == "cpu" and positions >= _LEAST_POSITIONS and has_onednn_for_x86()
    return _LinearInOneDnn() if pays and not torch.is_autocast_enabled("cpu") else nullcontext()


def has_onednn_for_x86() -> bool:
    """Other processors have not been timed. `torch.backends.mkldnn.enabled` switches it off."""
    return (
        torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
        and bool(torch.backends.mkldnn.enabled)
        and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    )


class _LinearInOneDnn(TorchFunctionMode):
    """Holds for one thread alone, and leaves the model as it is."""

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        # `types` holds the subclasses of Tensor among the arguments, such as quantised weights.
        if function is linear and not types and not kwargs and all(map(_is_plain, args)):
            return _linear_in_onednn(*args)
        return function(*args, **(kwargs or {}))


def _linear_in_onednn(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    rows = inputs.flatten(0, -2)
    count = len(rows)
    if missing := -count % _ROWS_AT_A_STEP:
        rows = torch.cat([rows, rows.new_zeros(missing, rows.size(1))])
    # This is the operation that torch.compile itself uses. "none" is the activation.
    outputs = torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return outputs[:count].unflatten(0, inputs.shape[:-1])


def _is_plain(argument: Tensor | None) -> bool:
    return argument is None or (argument.is_cpu and argument.dtype == torch.float32)
