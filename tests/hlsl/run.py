#!/usr/bin/env python3
"""Compiles the HLSL shaders of this folder with gcnc, runs them, and checks what they give.

The programs are those in $GCNC_BIN, which may be installed ones.
"""

import argparse
import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import COMPUTE, GRAPHICS, flat

SOURCES = Path(__file__).resolve().parent
BIN = Path(os.environ.get("GCNC_BIN", SOURCES.parents[1] / "build" / "bin")).resolve()
BASES = {"b": 0, "t": 16, "s": 32, "u": 48}
COMPILE_FLAGS = ["-filetype=spv", "-Werror", "-fhlsl-iomap", f"-ftexture-binding-base={BASES['t']}",
                 f"-fsampler-binding-base={BASES['s']}", f"-fuav-binding-base={BASES['u']}"]
RUN_FLAGS = ["-verify-each", "--also=-O0 --seed=1", "--also=-mcpu=gfx803", "--also=-mcpu=gfx1030"]
TEXEL_FORMAT = "FORMAT R32G32B32A32_SFLOAT"
TOLERANCE = 0.0002


def listing(values):
    return " ".join(f"{value:.9f}" if isinstance(value, float) else str(value) for value in values)


def words(values):
    return listing(struct.unpack("<I", struct.pack("<f", value))[0] if isinstance(value, float)
                   else value for value in values)


class Script:
    """AmberScript in the making. Python's floats and ints stand for HLSL's floats and uints."""

    def __init__(self, name):
        self.name, self.resources, self.bindings, self.checks, self.text = name, [], [], [], ""

    def bind(self, register, resource, binding):
        self.resources.append(resource)
        self.bindings.append(f"BIND {binding} DESCRIPTOR_SET 0 "
                             f"BINDING {BASES[register[0]] + int(register[1:])}")

    def buffer(self, register, values):
        self.bind(register, f"BUFFER {register} DATA_TYPE uint32 DATA {words(values)} END",
                  f"BUFFER {register} AS {'uniform' if register[0] == 'b' else 'storage'}")

    def image(self, register, rows):
        self.bind(register, f"IMAGE {register} {TEXEL_FORMAT} DIM_2D WIDTH {len(rows[0])} "
                  f"HEIGHT {len(rows)} DATA {listing(flat(flat(rows)))} END",
                  f"BUFFER {register} AS {'sampled' if register[0] == 't' else 'storage'}_image")

    def sampler(self, register, filter):
        self.bind(register, f"SAMPLER {register} MAG_FILTER {filter} MIN_FILTER {filter} "
                  "ADDRESS_MODE_U clamp_to_edge ADDRESS_MODE_V clamp_to_edge",
                  f"SAMPLER {register}")

    def expect(self, name, values):
        self.checks.append(f"EXPECT {name} IDX 0 TOLERANCE {TOLERANCE} EQ {listing(values)}")

    def output(self, register, expected, start=None):
        """Floats alone may be a little off. Anything else must be right to the bit."""
        start = start or [-77.0] * len(expected)
        if all(isinstance(value, float) for value in expected):
            self.bind(register, f"BUFFER {register} DATA_TYPE float DATA {listing(start)} END",
                      f"BUFFER {register} AS storage")
            self.expect(register, expected)
        else:
            self.buffer(register, start)
            self.checks.append(f"EXPECT {register} IDX 0 EQ {words(expected)}")

    def output_image(self, register, rows):
        self.image(register, [[[-77.0] * 4] * len(rows[0])] * len(rows))
        self.expect(register, flat(flat(rows)))

    def attributes(self, *arrays):
        for location, array in enumerate(arrays):
            self.resources.append(
                f"BUFFER in{location} DATA_TYPE R32G32B32_SFLOAT DATA {listing(flat(array))} END")
            self.bindings.append(f"VERTEX_DATA in{location} LOCATION {location}")

    def finish(self, kind, stages, commands):
        self.text = "\n".join([
            "#!amber",
            *(f"SHADER {stage} {entry} SPIRV-BIN FILE {self.name}.{entry}.spv"
              for stage, entry in stages.items()),
            *self.resources, f"PIPELINE {kind} pipeline",
            *(f"ATTACH {entry} ENTRY_POINT {entry}" for entry in stages.values()),
            *self.bindings, "END", *commands, *self.checks, ""])

    def dispatch(self, x, y=1):
        self.finish("compute", {"compute": "main"}, [f"RUN pipeline {x} {y} 1"])

    def draw(self, how, *frames):
        self.bindings.append(f"FRAMEBUFFER_SIZE {len(frames[0][0])} {len(frames[0])}")
        for location, frame in enumerate(frames):
            self.resources.append(f"BUFFER out{location} {TEXEL_FORMAT}")
            self.bindings.append(f"BIND BUFFER out{location} AS color LOCATION {location}")
            self.expect(f"out{location}", flat(flat(frame)))
        self.finish("graphics", {"vertex": "VS", "fragment": "PS"},
                    ["CLEAR pipeline", f"RUN pipeline DRAW_ARRAY AS {how}"])


def compile_stage(folder, cases, stage, entry):
    names = [case.__name__ for case in cases]
    subprocess.run([BIN / "gcnc", *COMPILE_FLAGS, f"-fshader-stage={stage}",
                    f"-fentry-point={entry}", *(SOURCES / f"{name}.hlsl" for name in names)],
                   cwd=folder, check=True)
    for name in names:
        (folder / f"{name}.spv").rename(folder / f"{name}.{entry}.spv")


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="Other flags replace the usual ones of gcnc-run.")
    parser.add_argument("--keep", type=Path, help="write the scripts here, and leave them")
    arguments, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        compile_stage(folder, COMPUTE, "comp", "main")
        compile_stage(folder, GRAPHICS, "vert", "VS")
        compile_stage(folder, GRAPHICS, "frag", "PS")
        for case in COMPUTE + GRAPHICS:
            random.seed(case.__name__)
            script = Script(case.__name__)
            case(script)
            (folder / f"{script.name}.amber").write_text(script.text)
        sys.exit(subprocess.run([BIN / "gcnc-run", *(flags or RUN_FLAGS), folder]).returncode)


if __name__ == "__main__":
    main()
