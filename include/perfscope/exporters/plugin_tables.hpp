#include "../../../exporters/plugin_tables.hpp"
