#include "../../../exporters/overview.hpp"
