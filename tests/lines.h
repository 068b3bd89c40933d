// The kernels of the questions, held to the C library and to the baseline's bits.
#pragma once

#include "query/device/line_kernels.h"

void check_line_kernels(const LineKernels *tested, const LineKernels *baseline);
