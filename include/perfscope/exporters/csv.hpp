#include "../../../exporters/csv.hpp"
