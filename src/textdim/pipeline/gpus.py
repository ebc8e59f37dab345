"""Find this machine's GPUs without starting CUDA, and give each job its own."""

import getpass
import logging
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path

import psutil
from filelock import BaseFileLock, FileLock, Timeout

_VISIBLE = "CUDA_VISIBLE_DEVICES"
_held: list[BaseFileLock] = []  # Until the process ends.


@cache
def local_gpus() -> dict[str, float]:
    """Bytes of memory, by the name that selects each visible card."""
    if not (program := shutil.which("nvidia-smi")):
        return {}
    query = [program, "--query-gpu=index,uuid,memory.total", "--format=csv,noheader,nounits"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    rows = [line.split(", ") for line in answer.stdout.splitlines() if not answer.returncode]
    # A card that shares the machine's memory reports none of its own.
    shared = psutil.virtual_memory().total
    cards = {uuid: int(mib) * 2**20 if mib.isdigit() else shared for _, uuid, mib in rows}
    if not cards or (visible := os.environ.get(_VISIBLE)) is None:
        return cards
    known = cards | {index: cards[uuid] for index, uuid, _ in rows}
    names = [name for name in visible.replace(" ", "").split(",") if name and name[0] != "-"]
    return {name: known.get(name, min(cards.values())) for name in names}


def claim_gpus(wanted: int) -> None:
    """Hide all but `wanted` cards that no other job holds. It must come before CUDA starts.

    Snakemake counts GPUs but does not assign them. Under Slurm, only the job's own are visible.
    """
    if not 0 < wanted < len(local_gpus()):
        return
    folder = Path(tempfile.gettempdir(), f"textdim-gpus-{getpass.getuser()}")
    folder.mkdir(exist_ok=True)
    locks = {name: FileLock(folder / name.replace("/", "-")) for name in local_gpus()}
    for attempt in count():
        won: list[str] = []
        for name, lock in locks.items():
            if len(won) < wanted:
                with suppress(Timeout):
                    lock.acquire(blocking=False)
                    won.append(name)
        if len(won) == wanted:
            break
        for name in won:
            locks[name].release()
        if not attempt:
            logging.getLogger("textdim").info("waiting for a GPU that another run holds")
        time.sleep(1)
    _held.extend(locks.values())
    os.environ[_VISIBLE] = ",".join(won)
    logging.getLogger("textdim").info(f"on GPU {os.environ[_VISIBLE]}")
