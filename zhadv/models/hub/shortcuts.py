"""Quicker ways to run a Transformer classifier. They change its answers only by rounding."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

# Encoders whose classification head reads nothing but the first token's last state.
FIRST_TOKEN_MODELS = ("bert", "roberta", "xlm-roberta", "electra", "ernie")


class _OneDnnLinear(torch.autograd.Function):
    """A linear layer that passes gradients to its input only."""

    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.weight = weight
        # The operator that torch.compile uses. The public one has a slow backward pass.
        return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _OneDnnLinear.apply(gradient, context.weight.t(), None), None, None


class _UsingOneDnn(TorchFunctionMode):
    """PyTorch's default matrix product (MKL) runs at half of oneDNN's speed on AMD processors."""

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is functional.linear and len(args) == 3 and args[0].dtype == torch.float32:
            return _OneDnnLinear.apply(*args)
        return function(*args, **kwargs or {})


@contextmanager
def shortcuts(network: Any) -> Iterator[None]:
    """Run `network` inside this block. It is as it was afterwards."""
    with ExitStack() as stack:
        has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
        if network.device.type == "cpu" and has_avx512 and torch.backends.mkldnn.is_available():
            stack.enter_context(_UsingOneDnn())
        stack.enter_context(skipping_unread_tokens(network))
        yield


def skipping_unread_tokens(network: Any) -> AbstractContextManager[Any]:
    """Inside this block, the last layer leaves out the tokens that the head does not read."""
    if network.config.model_type not in FIRST_TOKEN_MODELS:
        return nullcontext()
    # After the last attention, tokens no longer affect each other.
    after_attention = network.base_model.encoder.layer[-1].attention.output
    return after_attention.register_forward_pre_hook(_first_token_only)


def _first_token_only(module: Any, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(each[:, :1] for each in states)
