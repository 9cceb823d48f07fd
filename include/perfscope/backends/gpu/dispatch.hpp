#include "../../../../backends/gpu/dispatch.hpp"
