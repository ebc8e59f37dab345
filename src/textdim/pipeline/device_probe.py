"""Query torch in a subprocess, so that Snakemake's process never imports it or starts CUDA."""

import subprocess
import sys

from textdim.errors import TextdimError
lazy from textdim.models.hardware import native_dtype, verify_gpus


def probe_devices(gpu_count: int) -> str:
    """Verify that torch can use `gpu_count` GPUs, and return what `dtype: auto` resolves to."""
    command = [sys.executable, "-W", "ignore", "-m", __name__, str(gpu_count)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise TextdimError(
            result.stderr.strip() or f"The device check exited with status {result.returncode}."
        )
    return result.stdout.split()[-1]


if __name__ == "__main__":
    try:
        verify_gpus(int(sys.argv[1]))
        print(native_dtype())
    except TextdimError as error:
        sys.exit(str(error))
