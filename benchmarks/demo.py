"""The demo from nothing on all cores, in a folder of its own, and then with nothing to do."""

import subprocess
import sys
import time
from tempfile import TemporaryDirectory

DEMO = "--configfile", "config/demo.yaml"


def seconds(folder, *arguments):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "textdim.cli", *arguments],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def main():
    with TemporaryDirectory() as folder:
        seconds(folder, "init", ".")
        seconds(folder, "run", "fetch", "--config", "run=downloads", *DEMO)
        print(f"The demo, with its models downloaded: {seconds(folder, 'run', *DEMO):.0f} s")
        print(f"With nothing to do: {seconds(folder, 'run', *DEMO):.1f} s")


if __name__ == "__main__":
    main()
