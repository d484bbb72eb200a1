#version 450
layout(local_size_x = 20) in;
layout(push_constant) uniform Push { uint seed; };
layout(binding = 0) buffer Result { uint result[]; };

// F(name, number) for 4, 16 and 64 variables.
#define EACH4(F, v, n) F(v##a, n) F(v##b, n + 1) F(v##c, n + 2) F(v##d, n + 3)
#define EACH16(F, v, n) \
  EACH4(F, v##a, n) EACH4(F, v##b, n + 4) EACH4(F, v##c, n + 8) EACH4(F, v##d, n + 12)
#define EACH64(F, v, n) \
  EACH16(F, v##a, n) EACH16(F, v##b, n + 16) EACH16(F, v##c, n + 32) EACH16(F, v##d, n + 48)
#define SCALARS(F) EACH64(F, s0, 0) EACH64(F, s1, 64)
#define VECTORS(F) \
  EACH64(F, v0, 0) EACH64(F, v1, 64) EACH64(F, v2, 128) EACH64(F, v3, 192) EACH64(F, v4, 256)

#define START_SCALAR(s, n) uint s = seed * (n + 3);
#define START_VECTOR(v, n) uint v = (lane + 1) * (n + 5);
#define STEP_SCALAR(s, n) s ^= common_total; common_total = common_total * 3 + s;
#define STEP_VECTOR(v, n) v ^= total; total = total * 5 + v;
#define FINISH(v, n) total = total * 3 + v;

void main() {
  uint lane = gl_LocalInvocationIndex, total = lane, common_total = seed;
  SCALARS(START_SCALAR)
  VECTORS(START_VECTOR)
  for (uint i = 0; i <= lane % 4; i++) {
    SCALARS(STEP_SCALAR)
    total += common_total;
    if ((lane + i) % 3 == 0)
      continue;
    VECTORS(STEP_VECTOR)
    if (total % 4 == 0)
      break;
  }
  VECTORS(FINISH)
  result[lane] = total;
}
