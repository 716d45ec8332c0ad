"""Two nodes, n1 and n2, in a network namespace that has nothing but loopback.

srun, slurmd and mpirun listen on every interface, so they are given no other.
"""

import os
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import CPUS, ROOT
from servers import eventually, running

DEBIAN = ROOT / "build" / "debian" / "usr"


@contextmanager
def private_network() -> Iterator[list[str]]:
    """The words that run a command in it."""
    # getaddrinfo gives no IPv4 address at all to a machine that has only 127.0.0.1.
    script = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo up && exec cat"
    with subprocess.Popen(
        ["unshare", "--net", "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout is not None and holder.stdout.readline() == b"up\n"
        yield ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]


@dataclass
class Slurm:
    enter: list[str]  # The words that run a command as one of its users.

    def ask(self, *command: str) -> str:
        return subprocess.run([*self.enter, *command], capture_output=True, text=True).stdout


def slurm_config(folder: Path, plugins: Path) -> str:
    node = f"NodeHostname={socket.gethostname()} NodeAddr=127.0.0.1 CPUs={len(CPUS)} RealMemory=999"
    return f"""ClusterName=test
SlurmctldHost={socket.gethostname().split(".")[0]}(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
PluginDir={plugins}
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/pgid
TaskPlugin=task/none
TaskProlog={folder}/confine
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
NodeName=n1 Port=17001 {node}
NodeName=n2 Port=17002 {node}
PartitionName=all Nodes=n[1-2] Default=YES
"""


@contextmanager
def slurm(folder: Path, more_config: str = "") -> Iterator[Slurm]:
    (plugins,) = DEBIAN.glob("lib/*/slurm-wlm")
    (folder / "slurm.conf").write_text(slurm_config(folder, plugins) + more_config)
    # What task/cgroup does on a real cluster: a task gets only as many CPUs as its step has.
    (folder / "confine").write_text(
        f'#!/bin/sh\n[ "$SLURM_CPUS_ON_NODE" -ge {len(CPUS)} ] || '
        f'/usr/bin/taskset -pc {CPUS[0]} "$SLURM_TASK_PID" >/dev/null\n'
    )
    (folder / "confine").chmod(0o755)
    with private_network() as network, ExitStack() as servers:
        cluster = Slurm([
            *network, "env", f"SLURM_CONF={folder}/slurm.conf", f"LD_LIBRARY_PATH={plugins}",
            f"PATH={folder}:{DEBIAN}/bin:{DEBIAN}/sbin:{os.defpath}",
        ])
        servers.enter_context(running(*cluster.enter, "slurmctld-wlm", "-D"))
        for name in ("n1", "n2"):
            daemon = ("slurmd-wlm", "-D", "-N", name, "-d", f"{DEBIAN}/sbin/slurmstepd-wlm")
            servers.enter_context(running(*cluster.enter, *daemon))
        eventually(lambda: cluster.ask("sinfo", "-h", "-t", "idle,drain", "-N").count("\n") == 2)
        try:
            yield cluster
        finally:
            cluster.ask("scancel", "--partition=all")
            eventually(lambda: not cluster.ask("squeue", "-h"))


def mpi_arguments(folder: Path) -> list[str]:
    """In place of ssh, a script starts each node's daemon under that node's host name."""
    agent = folder / "enter"
    agent.write_text(
        '#!/bin/sh\nexec unshare --uts sh -c \'hostname "$0" && eval "$*"\' "$@"\n'
    )
    agent.chmod(0o755)
    return [
        "--allow-run-as-root", "--host", f"n1:{len(CPUS)},n2:{len(CPUS)}",
        "--mca", "plm_rsh_agent", str(agent), "--mca", "oob_tcp_if_include", "lo",
    ]
