#include "bench/agreement.h"

#include <math.h>

double disagreement(const struct amber_buffer *buffer, const uint8_t *ours, const uint8_t *theirs)
{
    double errors = 0, values = 0;

    for (size_t i = 0; i < amber_component_count(&buffer->type, buffer->size_bytes); i++) {
        const struct amber_type *type = amber_component_type(&buffer->type, i);
        size_t at = amber_component_offset(&buffer->type, i);
        bool is_same = memcmp(ours + at, theirs + at, type->component_bytes) == 0;
        if (is_same && memcmp(ours + at, buffer->initial + at, type->component_bytes) == 0)
            continue;
        double a = amber_number_real(type, amber_number_load(type, ours + at));
        double b = amber_number_real(type, amber_number_load(type, theirs + at));
        if (type->kind == AMBER_FLOAT && isfinite(a) && isfinite(b)) {
            errors += (a - b) * (a - b);
            values += b * b;
        } else if (!is_same && !(isnan(a) && isnan(b))) {
            return INFINITY;
        }
    }
    return errors > 0 ? errors / values : 0;
}
