#include "../../../../backends/values/inspection.hpp"
