"""piglit's tests from Debian's package: OpenCL as they are, and GLSL turned into AmberScript."""

import re
import shutil
import struct
from array import array
from pathlib import Path

from .files import unpack_deb, write


def to_words(kind: str, values: list[str]) -> list[int]:
    """Return the dwords that hold the components of a GLSL value."""
    if kind[0] == "d":
        data = b"".join(struct.pack("<d", float(value)) for value in values)
    elif kind[0] in "fvm":
        data = b"".join(struct.pack("<f", float(value)) for value in values)
    else:
        size = 8 if "64" in kind else 4
        data = b"".join((int(value, 0) % 256**size).to_bytes(size, "little") for value in values)
    return list(array("I", data))


def load(kind: str, start: int, count: int) -> str:
    """Return GLSL that reads a value of count components from the invocation's input."""
    if kind[0] == "d" or "64" in kind:
        pack = "packDouble2x32" if kind[0] == "d" else "packUint2x32"
        lows = range(start, start + 2 * count, 2)
        parts = [f"{pack}(uvec2(w[at + {i}], w[at + {i + 1}]))" for i in lows]
    else:
        cast = "uintBitsToFloat" if kind[0] in "fvm" else ""
        parts = [f"{cast}(w[at + {i}])" for i in range(start, start + count)]
    return f"{kind}({', '.join(parts)})"


def to_amber(text: str, stage: str) -> str:
    """Turn a shader test into one dispatch, with an invocation for each of its cases."""
    shader = text.split(f"[{stage} shader]")[1].split("\n[")[0]
    uniforms = re.findall(r"^uniform (\w+) (\w+);", shader, re.M)
    body = shader[shader.index("{", shader.index("void main")) + 1:shader.rindex("}")]
    body = re.sub(r".*(gl_Position|ivec2 coord|imageStore|vec4 tmp_color;).*\n", "", body)
    body = re.sub(r"\b(gl_FragColor|tmp_color)\b", "color", body)

    values: dict[str, list[str]] = {}
    cases, expected = [], []
    for line in text.split("[test]")[1].splitlines():
        command, *rest = line.split() or [""]
        if command == "uniform":
            values[rest[1]] = rest[2:]
        elif command in ("compute", "draw"):
            cases.append(dict(values))
        elif command == "probe":
            expected += re.findall(r"[-\d.]+", line)[-4:]
    if not cases or len(expected) != 4 * len(cases):
        raise ValueError("not one probe for each case")

    stride, loads = 0, ""
    for kind, name in uniforms:
        loads += f"  {kind} {name} = {load(kind, stride, len(cases[0][name]))};\n"
        stride += len(to_words(kind, cases[0][name]))
    inputs = [to_words(kind, case[name]) for case in cases for kind, name in uniforms]
    data = [word for words in inputs for word in words]
    int64, float64 = "shader_int64" in text, re.search(r"\b(double|dvec|dmat)", shader)
    return f"""#!amber
{"DEVICE_FEATURE shaderInt64" if int64 else ""}
{"DEVICE_FEATURE shaderFloat64" if float64 else ""}
SHADER compute shader GLSL
#version 450
{"#extension GL_ARB_gpu_shader_int64 : require" if int64 else ""}
layout(local_size_x = {len(cases)}) in;
layout(binding = 0) buffer In {{ uint w[]; }};
layout(binding = 1) buffer Out {{ vec4 colors[]; }};
void main() {{
  uint at = gl_LocalInvocationIndex * {stride}u;
  vec4 color;
{loads}{body}  colors[gl_LocalInvocationIndex] = color;
}}
END
BUFFER src DATA_TYPE uint32 DATA {" ".join(map(str, data))} END
BUFFER dst DATA_TYPE float SIZE {len(expected)} FILL 9.0
PIPELINE compute pipeline
  ATTACH shader
  BIND BUFFER src AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER dst AS storage DESCRIPTOR_SET 0 BINDING 1
END
RUN pipeline 1 1 1
EXPECT dst IDX 0 EQ {" ".join(expected)}
"""


def get_piglit(out: Path, tmp: Path) -> None:
    root = next(unpack_deb("piglit", tmp).glob("usr/lib/*/piglit"))
    shutil.copytree(root / "tests/cl/program/execute", out / "piglit-cl/execute")
    shutil.copytree(root / "generated_tests/cl", out / "piglit-cl/generated")
    for folder, spec, prefix, stage in (
        ("32bit", "glsl-4.30", "cs", "compute"),
        ("int64", "arb_gpu_shader_int64", "cs", "compute"),
        ("float64", "glsl-4.00", "fs", "fragment"),
    ):
        for test in (root / "generated_tests/spec" / spec).glob(f"*/built-in-functions/{prefix}-*"):
            try:
                script = to_amber(test.read_text(), stage)
            except (ValueError, KeyError, IndexError):
                continue  # one of the few that do not follow the generated pattern
            write(out / "piglit-glsl" / folder / f"{test.stem}.amber", script.encode())
