"""Where half precision pays."""

import torch


def has_bfloat16(device: torch.device) -> bool:
    """Elsewhere it is emulated, at a tenth of the speed of single precision."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()
