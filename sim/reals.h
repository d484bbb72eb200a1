/* reals.h: the three float formats, and the odd operations that the hardware has on them.
 *
 * Every format is computed in double and then rounded to its own. For 16 and 32 bits that gives the
 * same as rounding once, since a double has more than twice their precision.
 */
#ifndef GCNC_SIM_REALS_H
#define GCNC_SIM_REALS_H

#include "sim/step.h"

#include <math.h>

struct real_format {
    uint8_t bits;
    uint8_t fraction_bits;
    int16_t bias;
    double least_normal;
};

const struct real_format *real_format(enum isa_operand_type type);

/* Halves are floats with a smaller bias, so scaling converts them, denormals included. */
#define HALF_TO_FLOAT_SCALE 0x1p112f

static inline float half_to_float(uint32_t half)
{
    uint32_t magnitude = (half & 0x7fff) << 13;
    uint32_t scaled = float_to_bits(float_from_bits(magnitude) * HALF_TO_FLOAT_SCALE);
    uint32_t special = (half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
    return float_from_bits(scaled | special | (half & 0x8000) << 16);
}

/* Rounds in the host's current mode. */
uint16_t half_from_real(double value);
uint16_t half_toward_zero(double value);

/* The bit that v_cmp_class tests for a value. */
uint32_t real_class(uint64_t bits, const struct real_format *format);

enum { CLASS_SIGNALLING_NAN = 1 };

/* One of the two floats around `exact`, or that itself if it is a float. The choice is a function
 * of the value and the seed. */
double either_neighbour(double exact, uint64_t seed);

/* What the f64 reciprocal and roots give: only about the precision of a float. */
double rough(double exact, uint64_t seed);

/* The sine of an angle in turns, exact at the quarters. */
double sine_of_turns(double turns);
double cosine_of_turns(double turns);

/* The three steps that surround the Newton iterations of a division. */
double div_scale(const struct real_format *format, double value, double denominator,
                 double numerator, uint32_t *is_scaled);
double div_fmas(const struct real_format *format, double a, double b, double c, bool is_scaled);
double div_fixup(const struct real_format *format, double quotient, double denominator,
                 double numerator);

/* A segment of 53 bits of 2 / pi, from where they matter for reducing `angle`. */
double trig_preop(double angle, uint32_t segment);

struct cube_point {
    double face, s, t, twice_major;
};

struct cube_point cube_point(double x, double y, double z);

#endif
