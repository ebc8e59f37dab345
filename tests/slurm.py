"""A real Slurm of one node and two fake GPUs, which listens on this machine alone."""

import os
import shutil
import socket
import stat
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

# The executor's inner srun ignores SLURM_CONF, so the config must be linked into its usual place.
SYSTEM = Path("/etc/slurm")
FILES = ("slurm.conf", "gres.conf")
CONFIG = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MinJobAge=900
ReturnToService=2
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=64000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


def why_not():
    if not all(map(shutil.which, ("munged", "slurmctld", "slurmd"))) or os.geteuid():
        return "needs root, and the packages slurm-wlm and munge"
    running = {process.info["name"] for process in psutil.process_iter(["name"])}
    configured = any(os.path.lexists(SYSTEM / name) for name in FILES)
    if configured or running & {"slurmctld", "slurmd"} or "SLURM_CONF" in os.environ:
        return "this machine has a Slurm of its own"
    return None


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def one_node_slurm():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        folder.chmod(0o755)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        (folder / "key").write_bytes(os.urandom(1024))
        (folder / "key").chmod(0o400)
        for card, minor in enumerate((3, 5)):
            os.mknod(folder / f"gpu{card}", stat.S_IFCHR | 0o666, os.makedev(1, minor))
        host, ports = socket.gethostname().partition(".")[0], [_free_port(), _free_port()]
        (folder / "slurm.conf").write_text(CONFIG.format(host=host, ports=ports, folder=folder))
        (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-1]\n")
        for name in FILES:
            (SYSTEM / name).symlink_to(folder / name)  # It fails rather than replace a file.
            stack.callback((SYSTEM / name).unlink)
        log = stack.enter_context((folder / "daemons.log").open("w"))

        def daemon(*command):
            process = subprocess.Popen(command, stdout=log, stderr=log)
            stack.callback(process.wait, 30)
            stack.callback(process.terminate)

        files = {"key-file": "key", "socket": "munge.sock", "pid-file": "pid", "seed-file": "seed"}
        daemon("munged", "--foreground", *(f"--{key}={folder}/{n}" for key, n in files.items()))
        _wait((folder / "munge.sock").exists, folder)
        daemon("slurmctld", "-D", "-c")
        daemon("slurmd", "-D")
        _wait(lambda: b"idle" in subprocess.run("sinfo", capture_output=True).stdout, folder)
        stack.callback(subprocess.run, ["scancel", "--partition=main"])
        yield


def _wait(ready, folder):
    deadline = time.monotonic() + 60
    while not ready():
        assert time.monotonic() < deadline, (folder / "daemons.log").read_text()
        time.sleep(0.2)
