#include "../../../exporters/full_text.hpp"
