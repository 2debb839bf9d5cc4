#!/usr/bin/env python3
"""Distil the CustomResourceDefinitions of common add-ons into catalog/addons.

    distil_addons.py NAME FILE...     NAME is one of TITLES; a file holds CRDs or a List of them, and may be gzipped

Only facts are kept: kinds, fields, types, enums, bounds and defaults. No descriptions, and no CEL rules.
"""

import gzip
import sys
from pathlib import Path
from typing import Any, Iterator

import yaml
from catalog_definitions import definition_rows
from catalog_format import write_frames

OUTPUT = Path(__file__).resolve().parent.parent / "catalog" / "addons"

# As findings name them. Change the version here, and in NOTICE and docs/catalog.md, when the CRDs change.
TITLES = {
    "argo-cd": "Argo CD 3.5.1",
    "cert-manager": "cert-manager 1.21.1",
    "external-secrets": "external-secrets 2.9.0",
    "flux": "Flux 2.9",
    "gateway-api": "Gateway API 1.6.1 (standard channel)",
    "ocm": "Open Cluster Management (2026)",
    "prometheus-operator": "Prometheus operator 0.93.0",
    "ptp": "PTP operator (mid-2026)",
    "sriov": "SR-IOV operator (mid-2026)",
    "ztp": "ZTP (2026)",
}

# Flux Operator, a common way to install Flux, patches these lists so that they may name its own kinds too.
FLUX_OPERATOR_KINDS = ["FluxInstance", "ResourceSet", "ResourceSetInputProvider"]
PATCHED_LISTS = {"Alert": "eventSources", "Receiver": "resources"}


def admit_flux_operator(kind: str, version: dict[str, Any]) -> None:
    fields = version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]
    fields[PATCHED_LISTS[kind]]["items"]["properties"]["kind"]["enum"] += FLUX_OPERATOR_KINDS


def definitions_in(path: Path) -> Iterator[dict[str, Any]]:
    data = path.read_bytes()
    for document in yaml.safe_load_all(gzip.decompress(data) if path.suffix == ".gz" else data):
        yield from document.get("items", [document])


def main(name: str, *paths: str) -> None:
    frames: dict[str, list[list[str]]] = {}
    for path in paths:
        for definition in definitions_in(Path(path)):
            spec = definition["spec"]
            names = spec["names"]
            served = [version for version in spec["versions"] if version["served"]]
            frames[f"addon:{names['kind']}.{spec['group']}"] = [
                [version["name"], names["plural"], spec["scope"], TITLES[name]] for version in served
            ]
            for version in served:
                if name == "flux" and names["kind"] in PATCHED_LISTS:
                    admit_flux_operator(names["kind"], version)
                frame = f"addon:{spec['group']}/{version['name']}/{names['kind']}"
                frames[frame] = definition_rows({name: version}, lambda _: "*")
    write_frames(OUTPUT / f"{name}.txt", "distil_addons.py", frames)


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in TITLES:
        sys.exit(__doc__)
    main(*sys.argv[1:])
