"""`muster check` and `muster init`."""

import subprocess

import pytest
from manifests import BAD_CONFIG_MAP, CONFIG_MAP
from manual import run_examples

CRON_JOB = "apiVersion: batch/v1beta1\nkind: CronJob\nmetadata: {name: c}\n"
CRON_JOB += "spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: {restartPolicy: Never, "
CRON_JOB += "containers: [{name: a, image: a}]}}}}}\n"
POLICY = """\
apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata: {name: p, namespace: n1}
spec:
  remediationAction: inform
  object-templates:
    - complianceType: musthave
      objectDefinition: {apiVersion: apps/v1, kind: Deployment, metadata: {name: d}, spec: {%s: 2}}
"""


def findings(muster, *flags):
    results = muster("check", "-o", "json", *flags).json()["results"]
    return [(cause.get("file", result["file"]), cause["line"]) for result in results for cause in result["causes"]]


def test_the_manual(tmp_path):
    assert run_examples("check.md", tmp_path) == 4


def test_patches_other_yaml_and_ignored_files_are_left_alone(muster):
    muster.write("app/kustomization.yaml", "resources: [a.yaml]\npatches: [{path: patch.yaml}]\n")
    muster.write("app/a.yaml", CRON_JOB.replace("v1beta1", "v1"))
    muster.write("app/patch.yaml", "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: c}\nspec: {suspend: true}\n")
    muster.write("playbook.yaml", "- hosts: all\n")
    muster.write("source-crs/claim.yaml", "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a}\n")
    muster.write(".gitignore", "out/\n")
    muster.write("out/bad.yaml", BAD_CONFIG_MAP)
    assert findings(muster) == []
    muster.write(".gitignore", "")
    assert findings(muster) == [("out/bad.yaml", 6)]


def test_a_broken_chart_is_a_finding_and_the_rest_is_checked(muster):
    muster.write("chart/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n")
    muster.write("chart/templates/a.yaml", "{{ nonsense }}\n")
    muster.write("bad.yaml", BAD_CONFIG_MAP)
    assert sorted(findings(muster)) == [("bad.yaml", 6), ("chart/templates/a.yaml", 1)]
    assert muster("check").code == 1


def test_a_chart_is_rendered_with_the_configured_values(muster):
    muster.write("chart/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n")
    muster.write("chart/values.yaml", "port: http\n")
    muster.write("chart/templates/a.yaml", CONFIG_MAP + "data:\n  port: {{ .Values.port }}\n")
    assert findings(muster) == []
    muster.write("production.yaml", "port: 80\n")
    muster.write(".muster.yaml", "version: 1\ncharts: [{path: chart, values: [production.yaml]}]\n")
    assert findings(muster) == [("chart/templates/a.yaml", 6)]


@pytest.mark.parametrize("key, expected", [("replicas", []), ("replica", [("p.yaml", 8)])])
def test_an_object_in_a_policy_may_be_partial(muster, key, expected):
    muster.write("p.yaml", POLICY % key)
    assert findings(muster) == expected


def test_a_binding_must_name_what_exists(muster):
    group = "policy.open-cluster-management.io"
    policy = f"apiVersion: {group}/v1\nkind: Policy\nmetadata: {{name: p, namespace: n1}}\n"
    muster.write("policy.yaml", policy + "spec: {disabled: false, policy-templates: []}\n")
    binding = f"apiVersion: {group}/v1\nkind: PlacementBinding\nmetadata: {{name: b, namespace: n1}}\n"
    binding += "placementRef: {apiGroup: cluster.open-cluster-management.io, kind: Placement, name: all}\n"
    muster.write("binding.yaml", binding + f"subjects: [{{apiGroup: {group}, kind: Policy, name: q}}]\n")
    assert ("binding.yaml", 5) in findings(muster)
    muster.write("binding.yaml", binding + f"subjects: [{{apiGroup: {group}, kind: Policy, name: p}}]\n")
    assert ("binding.yaml", 5) not in findings(muster)


def test_several_targets_give_a_matrix(muster):
    muster.write("job.yaml", CRON_JOB)
    outcome = muster("check", "--target", "1.24,1.25")
    assert outcome.code == 1
    assert any("1.24" in line and "1.25" in line and "objects" not in line for line in outcome.stdout.splitlines())
    assert muster("check", "--target", "1.24").code == 0


def test_since_checks_updates(muster):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=muster.folder, check=True, capture_output=True)

    muster.write("a.yaml", CONFIG_MAP + "immutable: true\ndata: {a: b}\n")
    for step in (["init"], ["add", "."], ["commit", "-m", "first"]):
        git(*step)
    muster.write("a.yaml", CONFIG_MAP + "immutable: true\ndata: {a: c}\n")
    assert (findings(muster), findings(muster, "--since", "HEAD")) == ([], [("a.yaml", 6)])
    outcome = muster("check", "--since", "origin/absent")
    assert outcome.code == 2 and "git fetch" in outcome.stderr


@pytest.mark.parametrize(
    "comment, settings, code",
    [
        (" # muster-ignore: a test", "", 0),
        (" # muster-ignore:", "", 1),
        ("", "silence: [{kind: ConfigMap, reason: a test}]", 0),
        ("", "silence: [{kind: Secret, reason: a test}]", 1),
        ("", "silence: [{kind: ConfigMap}]", 2),
        ("", "exclude: [a.yaml]", 0),
        ("", "exclued: [a.yaml]", 2),
    ],
)
def test_silencing(muster, comment, settings, code):
    muster.write("good.yaml", CONFIG_MAP.replace("settings", "good"))
    muster.write("a.yaml", BAD_CONFIG_MAP.rstrip() + comment + "\n")
    muster.write(".muster.yaml", f"version: 1\n{settings}\n")
    assert muster("check").code == code


def test_a_baseline_excuses_only_what_it_has(muster):
    muster.write("a.yaml", BAD_CONFIG_MAP)
    assert muster("check", "--write-baseline").code == 0
    muster.write("a.yaml", "# moved\n" + BAD_CONFIG_MAP)
    muster.write("b.yaml", BAD_CONFIG_MAP.replace("settings", "other"))
    assert findings(muster, "--baseline", ".muster-baseline.json") == [("b.yaml", 6)]


def test_init_writes_usable_settings_once(muster):
    muster.write("a.yaml", CONFIG_MAP)
    assert [muster(command).code for command in ("init", "check", "init")] == [0, 0, 2]
