#include "../../../../../backends/gpu/events/extension.hpp"
