// Sums pairs of neighbours, with negatives as 0. docs/walk.md follows it through every pass.
#version 450

layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint count; };
layout(binding = 0) readonly buffer In { float inputs[]; };
layout(binding = 1) writeonly buffer Out { float sums[]; };

float positive(float x)
{
    if (x < 0.0)
        return 0.0;
    return x;
}

void main()
{
    uint id = gl_GlobalInvocationID.x;
    if (id >= count)
        return;
    float sum = 0.0;
    for (uint i = 0; i < 2; i++)
        sum += positive(inputs[2 * id + i]);
    sums[id] = sum;
}
