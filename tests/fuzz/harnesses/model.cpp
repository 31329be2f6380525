// A .bnn file.

#include "bnnopt/base/files.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "mutators.hpp"
#include "sealed.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

Seeds seeds() {
  const TemporaryFolder folder;
  save_model(small_model(), folder / "model.bnn");
  return sealed_seeds(read_file(folder / "model.bnn"), "model");
}

void read(Input input, const fs::path& folder) {
  put(folder / "model.bnn", sealed_file(input, "model"));
  use_model(load_model(folder / "model.bnn"), folder);
}

}  // namespace

Harness model_harness() { return {"model", seeds, read, mutate_text}; }

}  // namespace bnnopt::fuzz
