/*! # Assigns each point to the nearest centre. Points are stored feature by feature.
[test]
kernel_name: kmeans
dimensions: 1
global_size: 256
local_size: 64
arg_in: 0 buffer int[250] repeat 0
arg_in: 1 buffer int[1] 0
arg_in: 2 buffer float[3000] repeat 16 8 29 14 6 25 31 10 14 10 27 32 25 21 26 12 22 20 5 23 1 21 35
arg_in: 3 buffer float[72] repeat 29 28 1 24 21 33 39 18 32 4 7 14 6 5 16 17 2 11 17 8 27 16 25 9 34 32 36 31 20
arg_in: 4 int 250
arg_in: 5 int 6
arg_in: 6 int 12
!*/

kernel void kmeans(global int *membership, global int *changes, global const float *features,
                   global const float *centres, int points, int clusters, int dimensions)
{
    int point = get_global_id(0), best = 0;
    float least = FLT_MAX;

    if (point >= points)
        return;
    for (int c = 0; c < clusters; c++) {
        float distance = 0;
        for (int d = 0; d < dimensions; d++) {
            float difference = features[d * points + point] - centres[c * dimensions + d];
            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            best = c;
        }
    }
    if (membership[point] != best)
        atomic_inc(changes);
    membership[point] = best;
}
