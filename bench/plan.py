#!/usr/bin/env python3
"""How `muster fleet plan` grows with the fleet.

usage: bench/plan.py [CLUSTERS]

It plans 50 policies for CLUSTERS (3,500) clusters and for a tenth of them, and fails if the first takes more than 12
times the CPU time. Half of the policies go to every cluster and half to a region. Every other one has hub templates.
A second pair of runs adds a policy, a Placement and a binding for each site.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from harness import MUSTER, Contender, compare

POLICIES, REGIONS, MOST_GROWTH = 50, 5, 12
POLICY = "policy.open-cluster-management.io"
CLUSTER = "cluster.open-cluster-management.io"


def make(api_version: str, kind: str, name: str, **fields: Any) -> dict[str, Any]:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "fleet"}, **fields}


def placed_policy(name: str, labels: dict[str, str], templated: bool) -> list[dict[str, Any]]:
    data = {f"key-{number}": "value" for number in range(10)}
    if templated:
        data["site"] = "{{hub .ManagedClusterName hub}}"
        data["server"] = '{{hub fromConfigMap "" "servers" .ManagedClusterLabels.region hub}}'
    wanted = {"complianceType": "musthave", "objectDefinition": make("v1", "ConfigMap", name, data=data)}
    template = make(f"{POLICY}/v1", "ConfigurationPolicy", name, spec={"object-templates": [wanted]})
    spec = {"disabled": False, "remediationAction": "inform", "policy-templates": [{"objectDefinition": template}]}
    predicate = {"requiredClusterSelector": {"labelSelector": {"matchLabels": labels}}}
    reference = {"apiGroup": CLUSTER, "kind": "Placement", "name": name}
    subject = {"apiGroup": POLICY, "kind": "Policy", "name": name}
    return [
        make(f"{POLICY}/v1", "Policy", name, spec=spec),
        make(f"{CLUSTER}/v1beta1", "Placement", name, spec={"predicates": [predicate]}),
        make(f"{POLICY}/v1", "PlacementBinding", name, placementRef=reference, subjects=[subject]),
    ]


def fleet(folder: Path, clusters: int, per_site: bool) -> Contender:
    regions = [f"region-{number}" for number in range(REGIONS)]
    objects = [
        make(f"{CLUSTER}/v1beta2", "ManagedClusterSetBinding", "global", spec={"clusterSet": "global"}),
        make("v1", "ConfigMap", "servers", data={region: f"{region}.example.com" for region in regions}),
    ]
    replicas = 0
    for number in range(POLICIES):
        region = number % REGIONS
        everywhere = number < POLICIES // 2
        labels = {"common": "true"} if everywhere else {"region": regions[region]}
        objects += placed_policy(f"policy-{number}", labels, templated=number % 2 == 0)
        replicas += clusters if everywhere else len(range(region, clusters, REGIONS))
    for number in range(clusters):
        name = f"site-{number}"
        metadata = {"name": name, "labels": {"common": "true", "region": regions[number % REGIONS], "site": name}}
        objects.append(make(f"{CLUSTER}/v1", "ManagedCluster", name, metadata=metadata, spec={}))
        if per_site:
            objects += placed_policy(name, {"site": name}, templated=True)
            replicas += 1
    path = folder / f"{clusters}-{per_site}.yaml"
    path.write_text("".join(f"---\n{json.dumps(obj)}\n" for obj in objects))
    ending = f" and {clusters} clusters: {replicas} replicas\n"
    command = [MUSTER, "fleet", "plan", str(path)]
    return Contender(f"{clusters} clusters", command, lambda code, output: code == 0 and output.endswith(ending))


def main() -> None:
    clusters = int(sys.argv[1]) if len(sys.argv) > 1 else 3500
    with tempfile.TemporaryDirectory() as scratch:
        growth = []
        for title, per_site in [(f"{POLICIES} policies", False), ("and one more for each site", True)]:
            small, large = (fleet(Path(scratch), count, per_site) for count in (clusters // 10, clusters))
            growth.append(compare(title, small, large, rounds=11))
    if growth[0] > MOST_GROWTH:
        sys.exit(f"ten times the clusters took more than {MOST_GROWTH} times as long")


if __name__ == "__main__":
    main()
