"""Shaders with something to explain, and the way that these tests run the programs."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))
from cli import ToolTest  # noqa: E402

SLOW = """\
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 256) in;
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Many { float values[]; } many[4];
layout(push_constant) uniform Push { uint count; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    float table[100];
    for (uint i = 0; i < count; i++)
        table[i] = data[i + id];
    float x = table[id % 100];
    if (x > 0.0)
        data[id] = sin(x);
    many[nonuniformEXT(id & 3)].values[0] = x;
}
"""

HOSTILE = "</script><script>document.title='run'</script> <!-- \"q\" 'q' \\ é .L1"


def crowded(values, shared_bytes=0, lanes=64):
    """All of `values` are live on line 8, across a barrier."""
    return f"""\
#version 450
layout(local_size_x = {lanes}) in;
layout(binding = 0) volatile buffer Data {{ float data[]; }};
shared float tile[{max(shared_bytes // 4, 1)}];
void main() {{
    uint id = gl_LocalInvocationID.x;
    {" ".join(f"float v{i} = data[id + {i}];" for i in range(values))}
    data[0] = sin(data[id]) + {"(tile[id] = tile[id ^ 1])" if shared_bytes else "cos(data[1])"};
    {" ".join(f"data[id + {i}] = v{i};" for i in range(values))}
}}
"""


def named(name, text="", entry="main"):
    """Assembly of a module that stores a number on line 1 of a file of that name."""
    def quoted(string):
        return '"' + string.replace("\\", "\\\\").replace('"', '\\"') + '"'

    return f"""\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main {quoted(entry)} %shared
OpExecutionMode %main LocalSize 1 1 1
%file = OpString {quoted(name)}
OpSource GLSL 450 %file {quoted(text)}
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%pointer = OpTypePointer Workgroup %uint
%value = OpConstant %uint 7
%shared = OpVariable %pointer Workgroup
%main = OpFunction %void None %function
%entry = OpLabel
OpLine %file 1 1
OpStore %shared %value Volatile
OpReturn
OpFunctionEnd
"""


class CompilerTest(ToolTest):
    tool = "gcnc"
