#include "../../../../../backends/cpu/tasks/parents.hpp"
