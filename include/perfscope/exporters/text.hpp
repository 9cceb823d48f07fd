#include "../../../exporters/text.hpp"
