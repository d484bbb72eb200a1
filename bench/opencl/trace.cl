/*! # Casts rays at spheres, which are structures, and shades with shadows.
[test]
kernel_name: trace
dimensions: 2
global_size: 32 16
local_size: 8 8
arg_in: 0 buffer float4[512] repeat 0
arg_in: 1 buffer float[48] 0 0 6 1.5 1 0.2 0.2 0 2.2 1 7 1 0.2 1 0.2 0 -2 -0.5 5 0.8 0.2 0.2 1 0 0 -102 6 100 0.7 \
  0.7 0.7 0 1 -1 4 0.4 1 1 0.2 0 -1.5 1.8 6 0.6 0.2 1 1 0
arg_in: 2 int 6
arg_in: 3 float4 5 8 0 0
!*/

typedef struct {
    float4 centre_and_radius, colour;
} sphere;

int nearest(global const sphere *spheres, int count, float3 from, float3 direction, float *reach)
{
    int hit = -1;

    for (int i = 0; i < count; i++) {
        float4 s = spheres[i].centre_and_radius;
        float3 to = s.xyz - from;
        float along = dot(to, direction), inside = along * along - dot(to, to) + s.w * s.w;
        if (inside < 0)
            continue;
        float t = along - sqrt(inside);
        if (t > 0.01f && t < *reach) {
            *reach = t;
            hit = i;
        }
    }
    return hit;
}

kernel void trace(global float4 *picture, global const sphere *spheres, int count, float4 light)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float3 ray = normalize((float3)((x + 0.5f) / width - 0.5f, 0.5f - (y + 0.5f) / height, 1));
    float reach = INFINITY;
    float4 colour = (float4)(0.2f, 0.3f, 0.5f, 1);
    int hit = nearest(spheres, count, 0, ray, &reach);

    if (hit >= 0) {
        float3 point = ray * reach, to_light = light.xyz - point;
        float3 normal = normalize(point - spheres[hit].centre_and_radius.xyz);
        reach = length(to_light);
        to_light /= reach;
        bool is_lit = nearest(spheres, count, point, to_light, &reach) < 0;
        colour = spheres[hit].colour * (0.1f + (is_lit ? fmax(dot(normal, to_light), 0.0f) : 0));
    }
    picture[y * width + x] = colour;
}
