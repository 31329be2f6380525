#include "bnnopt/base/version.hpp"

namespace bnnopt {

std::string_view version() { return BNNOPT_VERSION; }

}  // namespace bnnopt
