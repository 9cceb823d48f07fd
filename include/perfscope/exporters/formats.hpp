#include "../../../exporters/formats.hpp"
