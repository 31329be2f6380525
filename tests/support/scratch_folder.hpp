#pragma once

#include "bnnopt/base/temporary_folder.hpp"

namespace bnnopt::test {

using ScratchFolder = TemporaryFolder;

}  // namespace bnnopt::test
