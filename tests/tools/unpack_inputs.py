#!/usr/bin/env python3
"""Write each case's input to a file of its own: unpack_inputs.py SUITE FOLDER"""

import base64
import gzip
import json
import sys
from pathlib import Path

suite, folder = map(Path, sys.argv[1:])
for path in suite.glob("*.jsonl*"):
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        for number, case in enumerate(map(json.loads, lines)):
            data = case["input"].encode() if "input" in case else base64.b64decode(case["input_base64"])
            (folder / f"{path.name}-{number}.yaml").write_bytes(data)
