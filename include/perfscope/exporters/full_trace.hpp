#include "../../../exporters/full_trace.hpp"
