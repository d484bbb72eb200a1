// Slow in four ways, for gcnc to explain: see docs/reports.md.
#version 450
#extension GL_EXT_nonuniform_qualifier : require

layout(local_size_x = 256) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) buffer Data { float data[]; };
layout(binding = 1) buffer Many { float first; } many[4];

void main()
{
    uint id = gl_GlobalInvocationID.x;
    float table[100];
    for (uint i = 0; i < count; i++)
        table[i] = data[i + id];
    float x = table[id % 100];
    if (x > 0.0)
        data[id] = sin(x);
    many[nonuniformEXT(id & 3)].first = x;
}
