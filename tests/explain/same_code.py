"""usage: same_code.py FOLDER [FLAG...]. Keeping lines and making remarks must change no code."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

GCNC = Path(os.environ.get("GCNC_BIN", "build/bin")).resolve() / "gcnc"


def objects(modules, *flags):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([GCNC, "--no-validate", *flags, *modules], cwd=folder, check=True,
                       stderr=subprocess.DEVNULL)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def main():
    modules = sorted(Path(sys.argv[1]).resolve().glob("*.spv"))
    plain, explained = objects(modules, *sys.argv[2:]), objects(modules, "--remarks", *sys.argv[2:])
    differing = [name for name in plain if plain[name] != explained[name]]
    print(*differing, f"{len(plain) - len(differing)} passed, {len(differing)} failed", sep="\n")
    return bool(differing) or not plain


if __name__ == "__main__":
    sys.exit(main())
