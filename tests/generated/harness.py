"""What the generated tests share: writing AmberScript, and running it."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

DEFAULT_FLAGS = ["-j0", "-verify-each", "-O2", "--also=-O0 --seed=1",
                 "--also=-max-sgprs=24 -max-vgprs=12 --seed=2"]


def listing(values):
    return " ".join(map(str, values))


def script(shader, buffers, groups, checks, language="GLSL TARGET_ENV spv1.5"):
    """`buffers` maps each name to the rest of its BUFFER line, in the order of their bindings."""
    return "\n".join([
        "#!amber",
        f"SHADER compute shader {language}", shader.strip(), "END",
        *(f"BUFFER {name} DATA_TYPE {rest}" for name, rest in buffers.items()),
        "PIPELINE compute pipeline",
        "  ATTACH shader",
        *(f"  BIND BUFFER {name} AS storage DESCRIPTOR_SET 0 BINDING {binding}"
          for binding, name in enumerate(buffers)),
        "END",
        f"RUN pipeline {groups} 1 1",
        *checks, ""])


def main(usage, scripts):
    """Run what scripts(rounds) yields: pairs of a name and a text."""
    parser = argparse.ArgumentParser(description=usage, allow_abbrev=False,
                                     epilog="Other flags replace the usual ones of gcnc-run.")
    parser.add_argument("--keep", type=Path, help="write the scripts here, and leave them")
    parser.add_argument("--rounds", type=int, default=1, help="multiplies the random cases")
    arguments, flags = parser.parse_known_args()
    tools = Path(os.environ.get("GCNC_BIN", Path(__file__).parents[2] / "build" / "bin"))

    random.seed(arguments.rounds)
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in scripts(arguments.rounds):
            (folder / f"{name}.amber").write_text(text)
        sys.exit(subprocess.run([tools / "gcnc-run", *(flags or DEFAULT_FLAGS), folder]).returncode)
