// C = A * B for row-major matrices, one element of C to an invocation.
//
// A workgroup walks along the shared dimension a tile at a time. It loads one tile of A and one of
// B into shared memory, where each value then serves TILE invocations.
#version 450

const uint TILE = 16;

layout(local_size_x = TILE, local_size_y = TILE) in;

layout(push_constant) uniform Sizes { uint rows, columns, depth; };
layout(binding = 0) readonly buffer A { float a[]; };  // rows x depth
layout(binding = 1) readonly buffer B { float b[]; };  // depth x columns
layout(binding = 2) writeonly buffer C { float c[]; }; // rows x columns

shared float a_tile[TILE][TILE];
shared float b_tile[TILE][TILE];

void main()
{
    uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
    uint column = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    float sum = 0.0;

    for (uint start = 0; start < depth; start += TILE) {
        a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0.0;
        b_tile[y][x] = start + y < depth && column < columns ? b[(start + y) * columns + column] : 0.0;
        barrier();
        for (uint k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier();
    }
    if (row < rows && column < columns)
        c[row * columns + column] = sum;
}
