"""Where a file was computed. It is recorded for the report, and reruns nothing."""

import platform
import sys
from importlib.metadata import version

_PACKAGES = ("torch", "transformers", "numba", "numpy", "polars", "spacy", "sae_lens")


def environment() -> dict[str, str]:
    """The hardware, and the versions of the packages that this job has used."""
    found = {"python": platform.python_version(), "textdim": version("textdim")}
    found |= {name: version(name) for name in _PACKAGES if name in sys.modules}
    if torch := sys.modules.get("torch"):
        processor = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
        found["hardware"] = (
            torch.cuda.get_device_name() if torch.cuda.is_initialized() else processor
        )
    return found
