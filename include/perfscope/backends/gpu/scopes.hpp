#include "../../../../backends/gpu/scopes.hpp"
