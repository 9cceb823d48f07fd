#include "../../../exporters/functions.hpp"
