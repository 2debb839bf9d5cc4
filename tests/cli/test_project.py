"""The project's own checks."""

import subprocess
import sys

from conftest import ROOT


def test_the_layering_check_catches_an_upward_include(tmp_path):
    (tmp_path / "core/base").mkdir(parents=True)
    (tmp_path / "core/base/a.c").write_text('#include "core/base/a.h"\n#include "core/doc/node.h"\n')
    check = subprocess.run([sys.executable, ROOT / "scripts/check_layers.py", tmp_path], capture_output=True, text=True)
    assert check.returncode == 1
    assert check.stdout.endswith("a.c:2: core/base may not include core/doc/node.h\n")
