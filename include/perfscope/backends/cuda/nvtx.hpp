#include "../../../../backends/cuda/nvtx.hpp"
