#include "../../../../backends/values/copy.hpp"
