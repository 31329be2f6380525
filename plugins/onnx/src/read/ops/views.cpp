#include <algorithm>
#include <set>

#include "bnnopt/base/error.hpp"
#include "read/operators.hpp"

// What only renames a tensor's axes or elements.
namespace bnnopt::onnx_io {

namespace {

Value reshaped_to(const Draft& draft, const Value& value, Dims dims) {
  // Exporters leave view(1, -1) in a model whose batch they call free. It ran one image at a time.
  if (draft.batch == Draft::free_batch && value.batch_axis == 0 && !dims.empty() && dims[0] == 1 &&
      std::ranges::count(dims, draft.batch) == 0)
    dims[0] = draft.batch;
  if (const auto rest = std::ranges::find(dims, -1); rest != dims.end()) {
    *rest = 1;
    *rest = element_count(draft.full_dims(value)) / std::max<std::int64_t>(element_count(dims), 1);
  }
  return draft.reshaped(value, dims);
}

Value reshape(Call& call) {
  const Value& value = call.input(0);
  const Dims old = call.draft.full_dims(value);
  Dims dims = call.constant(1).integers();
  if (!call.flag("allowzero")) {
    for (std::size_t axis = 0; axis < std::min(dims.size(), old.size()); ++axis) {
      if (dims[axis] == 0) dims[axis] = old[axis];
    }
  }
  return reshaped_to(call.draft, value, dims);
}

Value flatten(Call& call) {
  const Value& value = call.input(0);
  const Dims dims = call.draft.full_dims(value);
  const std::int64_t given = call.integer("axis", 1);
  const int axis = given == value.rank() ? value.rank() : axis_in(given, value.rank());
  return reshaped_to(call.draft, value,
                     {element_count(Dims(dims.begin(), dims.begin() + axis)), -1});
}

Value squeeze(Call& call) {
  const Value& value = call.input(0);
  const Dims old = call.draft.full_dims(value);
  const Dims axes = call.integers("axes", 1).value_or(Dims{});
  const std::set<int> named = axes_in(axes, value.rank());
  Dims dims;
  for (int axis = 0; axis < value.rank(); ++axis) {
    if (axes.empty() ? old[axis] != 1 : !named.contains(axis)) dims.push_back(old[axis]);
  }
  return call.draft.reshaped(value, dims);
}

Value unsqueeze(Call& call) {
  const Value& value = call.input(0);
  const Dims axes = call.required_integers("axes", 1);
  Dims dims = call.draft.full_dims(value);
  const std::set<int> added = axes_in(axes, value.rank() + static_cast<int>(axes.size()));
  if (added.size() < axes.size()) throw Error("it names an axis twice; export the model again");
  for (const int axis : added) dims.insert(dims.begin() + axis, 1);
  return call.draft.reshaped(value, dims);
}

Value transpose(Call& call) {
  const Value& value = call.input(0);
  const Dims reversed = positions({value.rank()}, {-1}, value.rank() - 1).integers();
  return transposed(value, call.integers("perm").value_or(reversed));
}

}  // namespace

Translators view_translators() {
  return {{"Flatten", flatten},     {"Identity", [](Call& call) { return call.input(0); }},
          {"Reshape", reshape},     {"Squeeze", squeeze},
          {"Transpose", transpose}, {"Unsqueeze", unsqueeze}};
}

}  // namespace bnnopt::onnx_io
