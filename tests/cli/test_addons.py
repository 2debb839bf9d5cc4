"""The bundled schemas of add-ons."""

import json

import pytest
from conftest import ROOT

SPEC = {"secretName": "tls", "issuerRef": {"name": "ca"}}


def certificate(version="v1", metadata=None, **spec):
    return {
        "apiVersion": f"cert-manager.io/{version}",
        "kind": "Certificate",
        "metadata": {"name": "a", **(metadata or {})},
        "spec": SPEC | spec,
    }


def results(muster, objects, *arguments):
    path = muster.write("objects.yaml", "\n---\n".join(json.dumps(item) for item in objects))
    return muster("validate", "-o", "json", *arguments, path).json()["results"]


def result(muster, item, *arguments):
    return results(muster, [item], *arguments)[0]


def test_a_wrong_value_is_an_error_that_names_the_add_on(muster):
    assert result(muster, certificate())["status"] == "valid"
    found = result(muster, certificate(isCA="yes"))
    assert [cause["field"] for cause in found["causes"]] == ["spec.isCA"]
    assert "cert-manager 1.21.1" in json.dumps(found["notes"])


def test_an_unknown_field_is_a_warning_and_hides_nothing(muster):
    found = result(muster, certificate(dnsName=["a"]))
    assert found["status"] == "valid"
    assert "cert-manager 1.21.1" in json.dumps(found["warnings"]) and "dnsNames" in json.dumps(found["warnings"])
    assert [cause["field"] for cause in result(muster, certificate(dnsName=[], isCA=1))["causes"]] == ["spec.isCA"]


def test_an_unknown_field_of_metadata_is_still_an_error(muster):
    assert result(muster, certificate(metadata={"lables": {}}))["status"] == "invalid"


def test_an_unknown_version_is_a_warning(muster):
    found = result(muster, certificate("v1alpha2"))
    assert found["status"] == "skipped" and "cert-manager 1.21.1" in json.dumps(found["warnings"])
    assert result(muster, certificate("v1alpha2"), "--require-schemas")["status"] == "invalid"


def test_they_can_be_turned_off(muster):
    assert result(muster, certificate(isCA="yes"), "--no-addons")["status"] == "skipped"


def test_the_users_definition_wins(muster):
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    definition = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "certificates.cert-manager.io"},
        "spec": {
            "group": "cert-manager.io",
            "scope": "Namespaced",
            "names": {"kind": "Certificate", "plural": "certificates"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}],
        },
    }
    assert [found["status"] for found in results(muster, [certificate(isCA="yes"), definition])] == ["valid"] * 2


def test_the_targets_definition_wins(muster):
    spec = {"selector": {}, "endpoints": [], "novel": 1}
    monitor = {"apiVersion": "monitoring.coreos.com/v1", "kind": "ServiceMonitor", "metadata": {"name": "a"}}
    assert result(muster, monitor | {"spec": spec})["status"] == "valid"
    assert result(muster, monitor | {"spec": spec}, "--target", "openshift-4.18")["status"] == "invalid"


@pytest.mark.parametrize("target", ["kubernetes-1.19", "kubernetes-1.36"])
def test_every_schema_can_be_applied(muster, target):
    lines = [line for path in (ROOT / "catalog/addons").iterdir() for line in path.read_text().splitlines()]
    names = [line.removeprefix("addon:").rsplit("/", 1) for line in lines if line.startswith("addon:") and "/" in line]
    objects = [{"apiVersion": version, "kind": kind, "metadata": {"name": "a"}} for version, kind in names]
    found = results(muster, objects, "--target", target)
    assert len(found) > 100 and [item for item in found if item["status"] == "skipped"] == []
