#include "../../../exporters/caliper.hpp"
