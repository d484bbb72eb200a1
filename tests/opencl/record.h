/* Adds a value to a checksum, weighted by the work-item so that no two may swap theirs. */
static void record(global uint *sum, uint value)
{
    uint item = get_global_id(0) + 256 * (get_global_id(1) + 256 * get_global_id(2));
    atomic_add((volatile global uint *)sum, value * (2 * item + 1));
}

static void record_long(global uint *sum, ulong value)
{
    record(sum, (uint)value + 31 * (uint)(value >> 32));
}
