#include "../../../../../backends/gpu/events/scopes.hpp"
