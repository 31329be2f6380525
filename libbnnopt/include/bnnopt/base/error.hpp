#pragma once

#include <stdexcept>

namespace bnnopt {

/// Bad input. The message names the file, node or option, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bug in bnnopt or in a plugin.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace bnnopt
