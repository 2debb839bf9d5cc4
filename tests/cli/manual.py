"""Running the examples of a page under docs/.

A `console` block holds commands, each after "$ " and followed by what it prints. A block whose first line is a comment
that names a file ("# widget.yaml") is written to that file first. In the output, "..." stands for any text.
"""

import os
import re
import subprocess

from conftest import BINARY, ROOT


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.M | re.S)


def run_examples(page, folder):
    """Fail at the first command that prints something else. Returns how many ran."""
    (folder / ".bin").mkdir()
    (folder / ".bin/muster").symlink_to(BINARY)
    env = {**os.environ, "PATH": f"{folder / '.bin'}{os.pathsep}{os.environ['PATH']}"}
    count = 0
    for language, text in blocks(page):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / named[1]).write_text(text)
        for example in re.split(r"^\$ ", text, flags=re.M)[1:] if language == "console" else []:
            command, expected = re.split(r"(?<!\\)\n", example, maxsplit=1)
            done = subprocess.run(["bash", "-c", f"{{ {command}; }} 2>&1"], cwd=folder, env=env, capture_output=True)
            pattern = ".*".join(map(re.escape, expected.strip().split("...")))
            assert re.fullmatch(pattern, done.stdout.decode().strip(), re.S), f"$ {command}\n{done.stdout.decode()}"
            count += 1
    return count
