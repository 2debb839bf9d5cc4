"""Model-written inputs with the answers of kube-apiserver and kubectl 1.34.3."""

import subprocess
import sys

import pytest
from conftest import BINARY, ROOT


@pytest.mark.parametrize("group", ["yaml"])
def test_agrees_with_the_recorded_answers(group):
    score = [sys.executable, ROOT / "tests/cases/manifests/score", BINARY, "--exact", "--warnings"]
    outcome = subprocess.run([*score, "--only", f"{group}/"], capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout
