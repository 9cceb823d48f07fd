#include "../../../../backends/cpu/threads.hpp"
