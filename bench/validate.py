#!/usr/bin/env python3
"""`muster validate` beside kubeconform 0.7.0: a large corpus, and one Deployment.

bench/validate.py [DOCUMENTS]      default 100000; needs kubeconform on PATH, and ../shared
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import MUSTER, ROOT, SHARED, Contender, compare, kubeconform_command, measure


def ours(path: Path, count: int, *flags: str) -> Contender:
    return Contender(
        " ".join(["muster", *flags]),
        [MUSTER, "validate", *flags, path],
        lambda code, output: code == 0 and f": {count} valid" in output.splitlines()[-1],
    )


def kubeconform(path: Path, count: int, scratch: Path) -> Contender:
    return Contender(
        "kubeconform",
        [*kubeconform_command(scratch), path],
        lambda code, output: code == 0 and f"Valid: {count}," in output,
    )


def line_counter(path: Path) -> Contender:
    """The least that any reader must do: open each file, and look at every byte."""
    command = ["find", str(path), "-type", "f", "-exec", "wc", "-l", "{}", "+"]
    return Contender("wc -l", command, lambda code, output: code == 0 and " total" in output)


def two_at_once(path: Path, count: int) -> Contender:
    """Processes that share nothing show what a second core is worth: virtual ones are often halves of one."""
    command = ["sh", "-c", '"$@" & "$@"; wait', "sh", MUSTER, "validate", "-j1", str(path)]
    return Contender("two processes", command, lambda _, output: output.count(f": {count} valid") == 2)


def make_corpus(count: int, folder: Path) -> Path:
    subprocess.run([SHARED / "suites/manifests/make-corpus", str(count), folder], check=True)
    os.sync()  # or the kernel writes it out on one of the cores that are being measured
    return folder


def compare_cores(corpus: Path, count: int) -> None:
    runs = [ours(corpus, count, "-j1"), ours(corpus, count, "-j2"), two_at_once(corpus, count)]
    one, two, apart = (cost.wall_seconds for cost in measure(runs, 21))
    print(f"Two threads against one: {one / two:.2f} times as fast; two separate processes: {2 * one / apart:.2f}")


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        one = scratch / "deployment.yaml"
        one.write_text((ROOT / "examples/manifests/good.yaml").read_text().split("---")[0])
        compare("One Deployment", ours(one, 1), kubeconform(one, 1, scratch), rounds=51)

        corpus = make_corpus(count, scratch / "corpus")
        compare(f"{count} documents", ours(corpus, count), kubeconform(corpus, count, scratch))
        compare_cores(corpus, count)

        larger = make_corpus(count * 10, scratch / "larger")
        usual, tenfold, floor = measure([ours(corpus, count), ours(larger, count * 10), line_counter(corpus)], 5)
        print(f"Ten times the documents: {tenfold.cpu_seconds / usual.cpu_seconds:.1f} times the CPU time,", end=" ")
        print(f"{tenfold.peak_megabytes:.1f} MB against {usual.peak_megabytes:.1f} MB")
        print(f"Reading the files and counting their lines: {floor.cpu_seconds * 1000:.0f} ms CPU,", end=" ")
        print(f"which is 1/{usual.cpu_seconds / floor.cpu_seconds:.1f} of validating them")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100000)
