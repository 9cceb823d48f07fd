#include "../../../../../backends/gpu/transfer_content/inspection.hpp"
