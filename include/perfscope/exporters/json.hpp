#include "../../../exporters/json.hpp"
