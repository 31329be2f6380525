#include "sealed.hpp"

#include <nlohmann/json.hpp>

#include <utility>

#include "ir/safetensors.hpp"
#include "support/data_files.hpp"

namespace bnnopt::fuzz {

Seeds sealed_seeds(const std::string& file, const std::string& key) {
  SafeTensors contents = decode_safetensors(file);
  const std::string description = std::exchange(contents.metadata, {}).at(key);
  const std::string tensors = encode_safetensors(contents).substr(sizeof(std::uint64_t));
  const std::size_t header = tensors.find_first_not_of(' ', tensors.find("]}}") + 3);
  return {"0" + file,
          "1" + joined({description, tensors.substr(0, header), tensors.substr(header)})};
}

std::string sealed_file(Input& input, const std::string& key) {
  if (input.choice(2) == 0) return input.rest();
  const std::string description = input.part();
  const std::string header = input.part();
  SafeTensors contents =
      decode_safetensors(test::raw_bytes<std::uint64_t>({header.size()}) + header + input.rest());
  contents.metadata = {{"format_version", "1"}, {key, description}};
  seal(contents, key);
  try {
    return encode_safetensors(contents);
  } catch (const nlohmann::json::type_error&) {
    throw Error("no file can hold this description, which is not UTF-8");
  }
}

}  // namespace bnnopt::fuzz
