#include "../../../../backends/cuda/cuda.hpp"
