/*! # C = alpha A B + beta C, through tiles in local memory.
[test]
kernel_name: sgemm
dimensions: 2
global_size: 32 32
local_size: 16 16
arg_in: 0 buffer float[1024] repeat -0.35 -0.7 0.3 -0.86 0.07 -0.27 -0.88
arg_in: 1 buffer float[2048] repeat 0.01 -0.93 -0.13 -0.86 -0.82 -0.15 0.65 -0.75 -0.55 0.25 0.9
arg_in: 2 buffer float[2048] repeat 0.15 -0.21 0.95 -0.91 0.72 -0.42 -0.71 -0.76 -0.38 0.63 -0.64 0.16 0.28
arg_in: 3 int 32
arg_in: 4 int 64
arg_in: 5 float 1.5
arg_in: 6 float 0.25
!*/

#define TILE 16

kernel __attribute__((reqd_work_group_size(TILE, TILE, 1)))
void sgemm(global float *c, global const float *a, global const float *b, int n, int k,
           float alpha, float beta)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;

    for (int start = 0; start < k; start += TILE) {
        a_tile[y][x] = a[row * k + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = alpha * sum + beta * c[row * n + column];
}
