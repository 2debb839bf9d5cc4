"""Time muster beside a peer: in turn, in one run, and only if both did the work.

A benchmark is a script in this folder that builds Contenders and calls compare().
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
MUSTER = os.environ.get("MUSTER", str(ROOT / "build" / "muster"))

Command = Sequence[Union[str, Path]]


@dataclass
class Contender:
    name: str
    command: Command
    did_the_work: Callable[[int, str], bool]  # of the exit code and stdout
    cwd: Optional[Path] = None


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def find_peer(name: str) -> str:
    path = shutil.which(name)
    if not path:
        sys.exit(f"{name} is not on PATH; docs/performance.md says which version to use")
    return path


def kubeconform_command(scratch: Path) -> list[str]:
    """With local schemas, which are written under `scratch`, so that it downloads nothing."""
    schemas = scratch / "schemas"
    if not schemas.exists():
        subprocess.run([SHARED / "tools/kubeconform-schemas", schemas], check=True)
    flags = ["-strict", "-summary", "-kubernetes-version", "1.34.3", "-schema-location", str(schemas)]
    return [find_peer("kubeconform"), *flags]


def run_once(contender: Contender, prefix: Command = ()) -> tuple[float, float]:
    """CPU time (user and system, children included) and wall time of one checked run."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            [*prefix, *contender.command], cwd=contender.cwd, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        text = output.read().decode(errors="replace")
        if not contender.did_the_work(process.returncode, text):
            tail = (text + errors.read().decode(errors="replace"))[-2000:]
            sys.exit(f"{contender.name} did not do the work (exit {process.returncode}):\n{tail}")
    return usage.ru_utime + usage.ru_stime, wall


def peak_megabytes(contender: Contender) -> float:
    """Measured through GNU time, since a child of Python starts with Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as report:
        run_once(contender, [find_peer("time"), "-q", "-f", "%M", "-o", report.name])
        return int(report.read()) * 1024 / 1e6


def measure(contenders: Sequence[Contender], rounds: int) -> list[Cost]:
    """The medians of `rounds` runs each. The run that measures memory comes first, and warms the caches."""
    peaks = [peak_megabytes(contender) for contender in contenders]
    samples = [[run_once(contender) for contender in contenders] for _ in range(rounds)]
    return [
        Cost(statistics.median(row[i][0] for row in samples), statistics.median(row[i][1] for row in samples), peak)
        for i, peak in enumerate(peaks)
    ]


def compare(title: str, ours: Contender, peer: Contender, rounds: int = 3) -> float:
    """Print both costs, and return how many times more CPU time the peer took."""
    costs = measure([ours, peer], rounds)
    ratio = costs[1].cpu_seconds / costs[0].cpu_seconds
    print(f"{title} (median of {rounds})")
    for contender, cost in zip([ours, peer], costs):
        times = f"{cost.cpu_seconds * 1000:10.2f} ms CPU {cost.wall_seconds * 1000:10.2f} ms wall"
        print(f"  {contender.name:<24}{times} {cost.peak_megabytes:8.1f} MB")
    print(f"  {peer.name} takes {ratio:.1f} times the CPU time of {ours.name}", flush=True)
    return ratio
