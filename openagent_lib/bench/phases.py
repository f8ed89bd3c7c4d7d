"""Which kind of work a thread is at, read from its stack."""

from pathlib import Path
from traceback import walk_stack
from types import FrameType

PHASES = ("linear layers", "attention", "rest of the model", "backward pass", "outside the model")

# A file's name, or a function's. The innermost frame that has one decides.
_SIGNS = {
    "kernels.py": "linear layers",
    "linear.py": "linear layers",
    "fused_lora.py": "linear layers",
    "attend": "attention",
    "sdpa_attention.py": "attention",
    "_call_impl": "rest of the model",
}


def phase(innermost: FrameType) -> str:
    codes = [frame.f_code for frame, _ in walk_stack(innermost)]
    names = [name for code in codes for name in (Path(code.co_filename).name, code.co_name)]
    if "_engine_run_backward" in names:
        return "backward pass"
    return next((_SIGNS[name] for name in names if name in _SIGNS), "outside the model")
