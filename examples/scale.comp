// Multiplies a buffer's floats by a push constant. run_kernel.c runs it.
#version 450

layout(local_size_x = 64) in;

layout(push_constant) uniform Push { float factor; };
layout(binding = 0) buffer Values { float values[]; };

void main()
{
    values[gl_GlobalInvocationID.x] *= factor;
}
