#include "../../../../../backends/gpu/transfer_content/copy.hpp"
