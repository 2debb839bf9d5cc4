#!/usr/bin/env python3
"""`muster validate` beside kubeconform 0.7.0: a large corpus, and one Deployment.

bench/validate.py [DOCUMENTS]      default 100000; needs kubeconform on PATH, and ../shared
"""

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


def make_corpus(count: int, folder: Path) -> Path:
    subprocess.run([SHARED / "suites/manifests/make-corpus", str(count), folder], check=True)
    return folder


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        one = scratch / "deployment.yaml"
        one.write_text((ROOT / "examples/manifests/good.yaml").read_text().split("---")[0])
        compare("One Deployment", ours(one, 1), kubeconform(one, 1, scratch), rounds=51)

        corpus = make_corpus(count, scratch / "corpus")
        compare(f"{count} documents", ours(corpus, count), kubeconform(corpus, count, scratch))

        larger = make_corpus(count * 10, scratch / "larger")
        runs = [ours(corpus, count, "-j1"), ours(corpus, count), ours(larger, count * 10), line_counter(corpus)]
        one_thread, usual, tenfold, floor = measure(runs, 5)
        print(f"Ten times the documents: {tenfold.cpu_seconds / usual.cpu_seconds:.1f} times the CPU time,", end=" ")
        print(f"{tenfold.peak_megabytes:.1f} MB against {usual.peak_megabytes:.1f} MB")
        print(f"All cores against one: {one_thread.wall_seconds / usual.wall_seconds:.2f} times as fast")
        print(f"Reading the files and counting their lines: {floor.cpu_seconds * 1000:.0f} ms CPU,", end=" ")
        print(f"which is 1/{usual.cpu_seconds / floor.cpu_seconds:.1f} of validating them")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100000)
