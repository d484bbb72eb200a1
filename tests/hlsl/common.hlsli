#ifndef COMMON_HLSLI
#define COMMON_HLSLI

static const float PI = 3.14159265;

float Luminance(float3 colour)
{
    return dot(colour, float3(0.2126, 0.7152, 0.0722));
}

float3 LinearToSrgb(float3 colour)
{
    return colour <= 0.0031308 ? 12.92 * colour : 1.055 * pow(colour, 1 / 2.4) - 0.055;
}

float4 UnpackUnorm4(uint word)
{
    return ((word >> uint4(0, 8, 16, 24)) & 0xff) / 255.0;
}

#endif
