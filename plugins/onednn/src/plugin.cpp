#include "bnnopt/plugins/onednn.hpp"

namespace bnnopt {

void register_onednn(Registry& /*registry*/) {}

}  // namespace bnnopt
