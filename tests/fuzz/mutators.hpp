#pragma once

#include <string>

#include "harness.hpp"

// Random bytes seldom leave a document well-formed, and so seldom get past its library's parser.
namespace bnnopt::fuzz {

/// Replaces a number or a quoted word, or drops or repeats a line or a list's entry.
void mutate_text(std::string& text, Random& random);

/// Changes, drops or adds one field, at any depth. New ones come from the same place in `message`
/// or in one of the `donors`.
void mutate_protobuf(std::string& message, const Seeds& donors, Random& random);

}  // namespace bnnopt::fuzz
