#!/usr/bin/env python3
"""Run ggml's kernels, and compare what they give with references computed here.

usage: run.py [--keep=FOLDER] [GCNC-RUN FLAG...] GGML-CORE-FOLDER
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from kernels import dispatches


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("--keep", type=Path, help="write the scripts here, and leave them")
    parser.add_argument("modules", type=Path)
    arguments, run_flags = parser.parse_known_args()
    tools = Path(os.environ.get("GCNC_BIN", Path(__file__).parents[2] / "build" / "bin"))

    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for number, dispatch in enumerate(dispatches()):
            script = dispatch.script(arguments.modules.resolve())
            (folder / f"{number:02}-{dispatch.module}.amber").write_text(script)
        return subprocess.run([tools / "gcnc-run", *run_flags, folder]).returncode


if __name__ == "__main__":
    sys.exit(main())
