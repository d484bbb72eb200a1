/*! # A sparse matrix in compressed rows, times a vector, in doubles.
[test]
kernel_name: spmv
dimensions: 1
global_size: 128
local_size: 64
arg_in: 0 buffer double[120] repeat 0
arg_in: 1 buffer int[121] 0 5 22 38 55 72 83 87 93 98 110 120 137 161 168 186 188 196 214 227 233 257 276 278 296 \
  307 329 333 357 367 385 398 405 418 427 446 465 483 495 517 526 547 555 564 578 587 595 \
  613 630 643 645 647 657 674 684 692 716 737 750 766 779 792 796 805 810 819 836 844 856 \
  864 881 902 923 925 942 964 977 999 1003 1026 1031 1045 1069 1077 1094 1101 1116 1138 \
  1150 1154 1168 1184 1198 1202 1209 1216 1222 1224 1230 1250 1266 1288 1294 1315 1336 \
  1353 1376 1389 1395 1414 1433 1439 1441 1443 1465 1470 1488 1494 1509 1517 1525
arg_in: 2 buffer int[1525] repeat 3 32 27 37 64 30 97 75 41 33 69 53 106 16 7 116 94 45 114
arg_in: 3 buffer double[1525] repeat -0.17 0.33 1.62 -0.32 1.67 0.01 0.13 0.09 -1.93 -0.24 -1.27
arg_in: 4 buffer double[120] repeat -0.99 0.6 -0.66 -0.05 0.45 0.11 -0.35
arg_in: 5 int 120
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void spmv(global double *restrict y, global const int *restrict row_starts,
                 global const int *restrict columns, global const double *restrict values,
                 global const double *restrict x, int rows)
{
    int row = get_global_id(0);

    if (row < rows) {
        double sum = 0;
        for (int i = row_starts[row]; i < row_starts[row + 1]; i++)
            sum += values[i] * x[columns[i]];
        y[row] = sum;
    }
}
