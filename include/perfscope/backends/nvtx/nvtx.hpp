#include "../../../../backends/nvtx/nvtx.hpp"
