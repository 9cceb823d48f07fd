#include "../../../exporters/markdown.hpp"
