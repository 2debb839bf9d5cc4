#!/usr/bin/env python3
"""One policy over 10,000 namespaces and 100,000 objects, beside reading those files, and beside a tenth of them."""

import tempfile
from pathlib import Path

from harness import MUSTER, Contender, Cost, measure

OBJECTS_PER_NAMESPACE = 10
POLICY = """\
apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata: {name: settings}
spec:
  remediationAction: inform
  namespaceSelector: {matchLabels: {managed: "true"}, exclude: ["kube-*"]}
"""
# Every one of the objects is selected and compared, and one in a hundred has drifted.
TEMPLATES = """\
  object-templates:
    - complianceType: musthave
      objectSelector: {matchLabels: {app: web}}
      objectDefinition: {apiVersion: v1, kind: ConfigMap, data: {mode: safe}}
"""
NAMESPACE = """\
---
apiVersion: v1
kind: Namespace
metadata:
  name: team-{0}
  labels:
    managed: "true"
"""
CONFIG_MAP = """\
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-{1}
  namespace: team-{0}
  labels:
    app: web
    team: team-{0}
data:
  mode: {2}
  endpoint: https://service-{1}.team-{0}.svc:8443
  retries: "3"
"""


def write_cluster(path: Path, namespaces: int) -> None:
    with path.open("w") as out:
        for team in range(namespaces):
            out.write(NAMESPACE.format(team))
            for index in range(OBJECTS_PER_NAMESPACE):
                out.write(CONFIG_MAP.format(team, index, "debug" if index == 0 and team % 10 == 0 else "safe"))


def contenders(folder: Path, command: str, namespaces: int) -> list[Contender]:
    """Reading is the same command with a policy that has no templates."""
    cluster = folder / f"cluster-{namespaces}.yaml"
    write_cluster(cluster, namespaces)
    sign = "the policy wants" if command == "check" else "The difference is redacted"
    start = [MUSTER, "policy", command, "-p"]
    return [
        Contender("reading", [*start, str(folder / "empty.yaml"), str(cluster)], lambda code, _: code == 0),
        Contender(
            "evaluating",
            [*start, str(folder / "policy.yaml"), str(cluster)],
            lambda code, out: code == 1 and out.count(sign) == namespaces // 10,
        ),
    ]


def show(title: str, cost: Cost, ratio: str) -> None:
    print(f"  {title:<24}{cost.cpu_seconds * 1000:8.0f} ms {cost.peak_megabytes:6.0f} MB  {ratio}")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "empty.yaml").write_text(POLICY)
        (folder / "policy.yaml").write_text(POLICY + TEMPLATES)
        for command in ("check", "dryrun"):
            sizes = contenders(folder, command, 10_000) + contenders(folder, command, 1000)
            reading, whole, _, tenth = measure(sizes, 5)
            print(f"policy {command}, CPU time (median of 5)")
            show("reading 110,000 objects", reading, "")
            show("reading and evaluating", whole, f"{whole.cpu_seconds / reading.cpu_seconds:.2f} times reading")
            show("a tenth of the objects", tenth, f"{tenth.cpu_seconds / whole.cpu_seconds:.3f} of the time")


if __name__ == "__main__":
    main()
