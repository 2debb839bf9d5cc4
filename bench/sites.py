#!/usr/bin/env python3
"""`muster site` beside upstream's siteconfig-generator, on one site and on a fleet.

usage: bench/sites.py SITECONFIG EXTRA-MANIFESTS [COUNT]

SITECONFIG is upstream's example-sno.yaml, and EXTRA-MANIFESTS its folder of built-in manifests. Both programs must
print the same bytes.
"""

import hashlib
import sys
import tempfile
from pathlib import Path

from harness import MUSTER, Contender, compare, find_peer


def race(title: str, folder: Path, arguments: list[str], rounds: int) -> None:
    digests: set[str] = set()

    def did_the_work(code: int, output: str) -> bool:
        digests.add(hashlib.sha256(output.encode()).hexdigest())
        return code == 0 and "kind: AgentClusterInstall" in output and len(digests) == 1

    ours = Contender("muster site", [MUSTER, "site", *arguments], did_the_work, folder)
    peer = Contender("siteconfig-generator", [find_peer("siteconfig-generator"), *arguments], did_the_work, folder)
    compare(title, ours, peer, rounds)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    example = Path(sys.argv[1]).read_text()
    flags = ["-manifestPath", str(Path(sys.argv[2]).resolve())]
    count = int(sys.argv[3]) if len(sys.argv) > 3 else 3500
    with tempfile.TemporaryDirectory() as scratch:
        names = [f"site-{number}.yaml" for number in range(count)]
        for name in names:
            Path(scratch, name).write_text(example.replace("example-sno", Path(name).stem))
        race("one site", Path(scratch), flags + names[:1], rounds=21)
        race(f"{count} sites", Path(scratch), flags + names, rounds=1)


if __name__ == "__main__":
    main()
