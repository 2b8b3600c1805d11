#include "profgate/util/version.hpp"

namespace profgate {

std::string_view version() { return PROFGATE_VERSION; }

}  // namespace profgate
