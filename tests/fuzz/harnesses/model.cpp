// A .bnn file: as it is, or from its description, its tensors' header and their bytes.

#include <nlohmann/json.hpp>

#include <utility>

#include "base/checksum.hpp"
#include "bnnopt/base/files.hpp"
#include "bnnopt/base/temporary_folder.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "ir/safetensors.hpp"
#include "mutators.hpp"
#include "support/data_files.hpp"
#include "use.hpp"

namespace bnnopt::fuzz {

namespace {

std::string with_checksum(const std::string& description, const std::string& header,
                          const std::string& values) {
  SafeTensors file =
      decode_safetensors(test::raw_bytes<std::uint64_t>({header.size()}) + header + values);
  Checksum sum;
  sum.add(description);
  for (const auto& [name, tensor] : file.tensors) sum.add(name).add(tensor.values());
  file.metadata = {{"format_version", "1"}, {"model", description}, {"crc32", sum.text()}};
  try {
    return encode_safetensors(file);
  } catch (const nlohmann::json::type_error&) {
    throw Error("no file can hold this description, which is not UTF-8");
  }
}

Seeds seeds() {
  const TemporaryFolder folder;
  save_model(small_model(), folder / "model.bnn");
  const std::string whole = read_file(folder / "model.bnn");
  SafeTensors file = decode_safetensors(whole);
  const std::string description = std::exchange(file.metadata, {}).at("model");
  const std::string tensors = encode_safetensors(file).substr(sizeof(std::uint64_t));
  const std::size_t header = tensors.find_first_not_of(' ', tensors.find("]}}") + 3);
  return {"0" + whole,
          "1" + joined({description, tensors.substr(0, header), tensors.substr(header)})};
}

void read(Input input, const fs::path& folder) {
  if (input.choice(2) == 0) {
    put(folder / "model.bnn", input.rest());
  } else {
    const std::string description = input.part();
    const std::string header = input.part();
    put(folder / "model.bnn", with_checksum(description, header, input.rest()));
  }
  use_model(load_model(folder / "model.bnn"), folder);
}

}  // namespace

Harness model_harness() { return {"model", seeds, read, mutate_text}; }

}  // namespace bnnopt::fuzz
