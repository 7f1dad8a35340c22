// Kernel files often include this beside cuda_runtime.h.
#pragma once

#include <cuda_runtime.h>
