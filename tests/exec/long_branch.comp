#version 450
layout(local_size_x = 8) in;
layout(push_constant) uniform Push { uint rounds; };
layout(binding = 0) buffer Result { uint result[]; };

#define STEP(n) x = (x ^ x >> 7) * factor + (n);
#define STEPS4(n) STEP(n) STEP(n + 1) STEP(n + 2) STEP(n + 3)
#define STEPS16(n) STEPS4(n) STEPS4(n + 4) STEPS4(n + 8) STEPS4(n + 12)
#define STEPS64(n) STEPS16(n) STEPS16(n + 16) STEPS16(n + 32) STEPS16(n + 48)
#define STEPS256(n) STEPS64(n) STEPS64(n + 64) STEPS64(n + 128) STEPS64(n + 192)
#define STEPS1024(n) STEPS256(n) STEPS256(n + 256) STEPS256(n + 512) STEPS256(n + 768)
#define STEPS4096(n) STEPS1024(n) STEPS1024(n + 1024) STEPS1024(n + 2048) STEPS1024(n + 3072)

void main() {
  uint lane = gl_LocalInvocationIndex, x = lane, factor = 2 * lane + 1;
  for (uint i = 0; i < rounds; i++) {
    if (lane % 4 != i && lane + 100 * (i & 1) < 100) {
      STEPS4096(1000)
      STEPS4096(5096)
    }
    x += i;
  }
  result[lane] = x;
}
