#include "../../../exporters/folded.hpp"
