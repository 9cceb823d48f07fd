#include "../../../exporters/trace.hpp"
