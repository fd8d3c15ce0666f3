"""Choosing the device on which PyTorch works."""

from sktopic._utils.extras import import_extra
from sktopic._utils.messages import warn


def find_device(name: str, n_bytes: int = 0, *, or_cpu: bool = False) -> str:
    """Return the named device, after checking that it computes and has room for `n_bytes`.

    If it fails, "auto" and `or_cpu` give the CPU, with a warning.
    """
    torch = import_extra("torch", "neural")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return "cpu"
    device = "cuda" if name == "auto" else str(name)
    try:
        # A GPU counts as available even if it is full, or this build has no kernels for it.
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).sum().item()  # errors show only when a result is fetched
        torch.empty(n_bytes, dtype=torch.uint8, device=device)
    except Exception as error:  # each backend fails in its own way
        cause = str(error).strip().partition("\n")[0]
        problem = f"The device {device!r} cannot be used ({cause})."
        if name != "auto" and not or_cpu:
            raise ValueError(f"{problem} Try 'auto'.") from None
        warn(f"{problem} The CPU is used instead, as with device='cpu'.")
        return "cpu"
    return device
