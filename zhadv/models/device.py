"""Where networks run."""

import torch

from zhadv.core.errors import ZhadvError, unknown_name

DEVICES = ("auto", "cpu", "cuda")


def pick_device(name: str = "auto") -> torch.device:
    if name not in DEVICES:
        raise unknown_name("device", name, DEVICES)
    if name != "cpu" and torch.cuda.is_available():
        return torch.device("cuda")
    if name == "cuda":
        raise ZhadvError("PyTorch finds no CUDA device. Use --device cpu, or install a CUDA build.")
    return torch.device("cpu")


def has_fast_bfloat16(device: torch.device) -> bool:
    """Without the instructions for it, bfloat16 is emulated and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
