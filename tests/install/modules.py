"""SPIR-V modules on which builds and hosts are compared: our own, and the deepest that compile."""

import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from common import BIN, ROOT, run

sys.path.insert(0, str(ROOT / "bench"))
from shapes.program import If, Loop, Set  # noqa: E402
from shapes.shapes import SHAPES, sized, work  # noqa: E402
from shapes.spirv import Module  # noqa: E402

INPUTS = Path(os.environ.get("GCNC_INPUTS", ROOT / ".cache/inputs"))
TYPE_DEPTH, CALL_DEPTH, LOOP_DEPTH = 62, 62, 200
EXTENSIONS = {"compute": "comp", "vertex": "vert", "fragment": "frag"}
AMBER_GLSL = re.compile(r"^SHADER (compute|vertex|fragment) \S+ GLSL(?!.*FILE).*\n((?s:.*?))^END",
                        re.MULTILINE)

# All whose lowering works out a constant. digest.c gives the specialization constants as text.
FLOATS = """#version 450
layout(constant_id = 1000) const double tenth = 1;
layout(constant_id = 1001) const float small = 1;
layout(constant_id = 1002) const double denormal = 1;
layout(binding = 0) buffer Data { vec4 v[16]; double d[2]; uint u; };
void main() {
    d[0] *= tenth; d[1] *= denormal;
    v[0] = exp(v[0]) + log(v[1]) + tanh(v[2]) + atanh(v[3]) + atan(v[4], v[5]) + asinh(v[6]);
    v[7] = unpackUnorm4x8(u) + unpackSnorm4x8(u) + vec4(unpackUnorm2x16(u), unpackSnorm2x16(u));
    v[8] = vec4(small / 3, small * 1e-38, sqrt(-small), 1.5);
}
"""


def nested_types():
    """A constant, a variable, a buffer and a varying of one deep type."""
    structs = "struct S0 { float x; };\n" + "".join(
        f"struct S{k + 1} {{ S{k} s; }};\n" for k in range(TYPE_DEPTH))
    constant = "".join(f"S{k}(" for k in range(TYPE_DEPTH, -1, -1)) + "1.5" + ")" * (TYPE_DEPTH + 1)
    return f"""#version 450\n{structs}
        layout(binding = 0) readonly buffer Data {{ S{TYPE_DEPTH} stored; }};
        layout(location = 0) out S{TYPE_DEPTH} passed;
        void main() {{
            S{TYPE_DEPTH} copy = {constant};
            if (gl_VertexIndex > 3) copy = stored;
            passed = copy;
        }}\n"""


def nested(depth, wrap):
    body = work(0)
    for k in range(depth):
        body = [wrap(k, body)]
    return [body]


def extreme_programs(instructions):
    yield from ((name, sized(shape, instructions)) for name, shape in SHAPES.items())
    yield "deep-ifs", nested(1000, lambda k, inside: If("x", 2**32 - 1 - k, inside))
    yield "deep-loops", nested(LOOP_DEPTH, lambda k, inside: Loop(f"i{k}", "y", inside))
    yield "deep-calls", [work(0), *([Set("x", ("call", k, "x", "y")), *work(k)]
                                    for k in range(CALL_DEPTH))]
    yield "long-sum", [[Set("x", ("add", "x", ("input", k % 256))) for k in range(instructions)]]


def write_programs(folder, instructions):
    for name, program in extreme_programs(instructions):
        words = Module(program).words()
        (folder / f"{name}.spv").write_bytes(struct.pack(f"<{len(words)}I", *words))


def write_amber_shaders(folder, scripts):
    for number, script in enumerate(sorted(scripts)):
        for k, (stage, text) in enumerate(AMBER_GLSL.findall(script.read_text(errors="replace"))):
            (folder / f"{number}-{script.stem}-{k}.{EXTENSIONS[stage]}").write_text(text)


def make_modules(folder, everything=False):
    """With `everything`, the shapes are large, and the outside inputs are added."""
    folder.mkdir()
    write_programs(folder, 30000 if everything else 1000)
    (folder / "floats.comp").write_text(FLOATS)
    (folder / "deep-types.vert").write_text(nested_types())
    run(BIN / "gcnc", "-filetype=spv", "floats.comp", "deep-types.vert", cwd=folder)

    scripts = [*(ROOT / "tests/exec").rglob("*.amber"),
               *(INPUTS.rglob("*.amber") if everything else [])]
    write_amber_shaders(folder, scripts)
    sources = sorted(folder.glob("[0-9]*"))
    if shutil.which("clang-15") and shutil.which("llvm-spirv-15"):
        kernels = "*.cl" if everything else "constants.cl"
        sources += (ROOT / "tests/opencl").glob(kernels)
        sources += (ROOT / "bench/opencl").glob("*.cl" if everything else "trace.cl")
    # A few need their script's includes or flags, and are left out.
    subprocess.run([BIN / "gcnc", "-filetype=spv", "--no-validate", *sources], cwd=folder,
                   capture_output=True)

    modules = sorted(folder.glob("*.spv"))
    assert len(modules) > 0.8 * len(sources), f"{len(modules)} modules of {len(sources)} sources"
    if everything:
        modules += sorted([*INPUTS.glob("ggml/*.spv"), *INPUTS.glob("graphics/**/*.spv")])
    return modules
