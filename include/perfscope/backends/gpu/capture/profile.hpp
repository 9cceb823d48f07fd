#include "../../../../../backends/gpu/capture/profile.hpp"
