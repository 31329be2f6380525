#pragma once

#include <string>

#include "bnnopt/base/error.hpp"
#include "support/catch.hpp"

namespace bnnopt::test {

/// The message of the `Error` that `work` throws, or an empty one if it throws none.
std::string refusal(auto&& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace bnnopt::test

/// Checks that `expression` throws an `Error` whose message contains `text`.
#define CHECK_REFUSED(expression, text) \
  CHECK_THAT(bnnopt::test::refusal([&] { static_cast<void>(expression); }), ContainsSubstring(text))
