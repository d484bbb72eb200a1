/*! # The prices of European options, in a loop that strides the grid.
[test]
kernel_name: black_scholes
dimensions: 1
global_size: 128
local_size: 64
arg_in: 0 buffer float[512] repeat 0
arg_in: 1 buffer float[512] repeat 0
arg_in: 2 buffer float[512] repeat 21.46 5.3 25.78 9.56 12.05 8.64 18.36 20.25 12.97 8.14 26.48 28.76 21.37
arg_in: 3 buffer float[512] repeat 30.89 20.98 35.48 38.32 28.82 24.57 18.93 18.79 21.85 19.02 11.67
arg_in: 4 buffer float[512] repeat 9.85 4.55 1.32 6.11 1.25 5.78 5.48
arg_in: 5 float 0.02
arg_in: 6 float 0.3
arg_in: 7 uint 512
!*/

float normal_below(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                   k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

kernel void black_scholes(global float *calls, global float *puts, global const float *prices,
                          global const float *strikes, global const float *years, float rate,
                          float volatility, uint count)
{
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        float price = prices[i], strike = strikes[i], time = years[i];
        float spread = volatility * sqrt(time);
        float d1 = (log(price / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
        float above = normal_below(d1), exercised = normal_below(d1 - spread);
        float discounted = strike * exp(-rate * time);
        calls[i] = price * above - discounted * exercised;
        puts[i] = discounted * (1.0f - exercised) - price * (1.0f - above);
    }
}
