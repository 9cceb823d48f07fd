#include "../../../exporters/full.hpp"
