#include "../../../../backends/gpu/interface.hpp"
