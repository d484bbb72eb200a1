/*! # One step of all-pairs gravity. A body's mass is its fourth component.
[test]
kernel_name: nbody
dimensions: 1
global_size: 128
local_size: 64
arg_in: 0 buffer float4[128] repeat 0
arg_in: 1 buffer float4[128] repeat -0.32 -0.3 -0.01 0.59 -0.86 -0.81 -0.46 0.39 -0.87 0.46 -0.38
arg_in: 2 buffer float4[128] repeat 5.24 6.16 4.07 6.48 7.99 3.19 8.47 3.26 5.54 4.49 2.04 2.66 6.67 3.64 8.26 4.52 1.58 \
  3.67 2.57 1.32 3.93 5.0 6.39 8.88 6.18 3.49 2.15 0.84 1.45
arg_in: 3 int 128
arg_in: 4 float 0.01
arg_in: 5 float 0.5
!*/

kernel void nbody(global float4 *moved, global float4 *velocities, global const float4 *bodies,
                  int count, float dt, float softening)
{
    size_t id = get_global_id(0);
    float4 self = bodies[id];
    float3 acceleration = 0;

    for (int i = 0; i < count; i++) {
        float4 other = bodies[i];
        float3 towards = other.xyz - self.xyz;
        float inverse = rsqrt(dot(towards, towards) + softening);
        acceleration += towards * (other.w * inverse * inverse * inverse);
    }
    float4 velocity = velocities[id] + (float4)(acceleration * dt, 0);
    velocities[id] = velocity;
    moved[id] = (float4)(self.xyz + velocity.xyz * dt, self.w);
}
