#!/usr/bin/env python3
"""Compare `muster verify` with what chart-verifier and helm say of public charts.

    compare_verify.py MUSTER reports CHECKOUT      the reports that openshift-helm-charts/charts publishes
    compare_verify.py MUSTER lint CHART...         `helm lint` 4.2.0, on pass or fail
"""

import json
import os
import re
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

import yaml

NEEDS_A_SERVICE = {"images-are-certified", "chart-testing", "signature-is-valid"}
REMOTE_SCHEMA = re.compile(rb'"\$ref"\s*:\s*"https?:|"\$schema"\s*:\s*"https?://(?!json-schema\.org/)')


def verify(muster, chart, *arguments):
    done = subprocess.run([muster, "verify", "-o", "json", chart, *arguments], capture_output=True)
    return json.loads(done.stdout) if done.returncode < 2 else None


def compare_report(muster, chart, theirs):
    """Yield what was compared, and whether it agrees."""
    tool = theirs["metadata"]["tool"]
    profile = tool.get("profile") or {}
    setting = (
        f"profile.vendorType={profile.get('VendorType', 'partner')},profile.version={profile.get('version', 'v1.0')}"
    )
    ours = verify(muster, chart, "-s", setting)
    yield "loads", ours is not None
    if ours and "digests" in tool:
        yield "chart digest", ours["metadata"]["tool"]["digests"]["chart"] == tool["digests"]["chart"]
    outcomes = {result["check"].split("/")[-1]: result["outcome"] for result in ours["results"]} if ours else {}
    for result in theirs["results"]:
        name = result["check"].split("/")[-1]
        if name in outcomes and name not in NEEDS_A_SERVICE:
            yield name, outcomes[name] == result["outcome"]


def compare_reports(muster, checkout):
    for report in sorted(Path(checkout).rglob("report.yaml")):
        theirs = yaml.load(report.read_bytes(), yaml.BaseLoader)
        for chart in [*report.parent.glob("*.tgz"), *report.parent.glob("src")][:1]:
            for what, agrees in compare_report(muster, chart, theirs):
                yield f"{chart} (chart-verifier {theirs['metadata']['tool']['verifier-version']})", what, agrees


def names_a_remote_schema(data=None, path=None):
    """Helm would download it."""
    if path and path.is_dir():
        return any(names_a_remote_schema(path=file) for file in path.rglob("*") if file.suffix in (".json", ".tgz"))
    if path and path.suffix == ".json":
        return bool(REMOTE_SCHEMA.search(path.read_bytes()))
    with tarfile.open(path, fileobj=data) as archive:
        files = [(member.name, archive.extractfile(member)) for member in archive if member.isfile()]
        schemas = any(REMOTE_SCHEMA.search(file.read()) for name, file in files if name.endswith(".json"))
        return schemas or any(names_a_remote_schema(file) for name, file in files if name.endswith(".tgz"))


def compare_lint(muster, *charts):
    for chart in charts:
        flags = ["--skip-schema-validation"] if names_a_remote_schema(path=Path(chart)) else []
        env = {**os.environ, "KUBECONFIG": os.devnull}
        passes = subprocess.run(["helm", "lint", chart, *flags], capture_output=True, env=env).returncode == 0
        ours = verify(muster, chart, "-e", "helm-lint")
        if flags and ours and "don't meet the schema" in ours["results"][0]["reason"]:
            print(f"NOT COMPARED, since helm would download a schema: {chart}")
            continue
        what = f"helm lint {'passes' if passes else 'fails'}"
        yield chart, what, passes == bool(ours and ours["results"][0]["outcome"] == "PASS")


def main():
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    compared, agreed = Counter(), Counter()
    for chart, what, agrees in {"reports": compare_reports, "lint": compare_lint}[sys.argv[2]](
        sys.argv[1], *sys.argv[3:]
    ):
        compared[what] += 1
        agreed[what] += agrees
        if not agrees:
            print(f"DIFFERS {what}: {chart}")
    for what in compared:
        print(f"{what}: {agreed[what]} of {compared[what]} agree")
    sys.exit(compared != agreed)


if __name__ == "__main__":
    main()
