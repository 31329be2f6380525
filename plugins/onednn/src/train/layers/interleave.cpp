#include "train/layers/layers.hpp"

namespace bnnopt::onednn {

namespace {

using Tag = dnnl::memory::format_tag;
constexpr Tag separate_order = Tag::abcd;
constexpr Tag interleaved_order = Tag::acbd;

Slot record_reorder(Recorder& recorder, NodeId node, const Slot& source, Tag from, Tag to) {
  const Team& team = recorder.team;
  const Shape shape = recorder.graph[node].shape;
  if (team.interleave == 1 || shape.pixels() == 1) return source;
  const dnnl::memory::dims dims{team.run_size / team.interleave, team.interleave, shape.pixels(),
                                shape.channels};
  Slot target = recorder.allocate_like(node);
  recorder.then(BoundPrimitive::reorder(team.engine, {dims, team.type(), from}, source.get(),
                                        {dims, team.type(), to}, target.get()));
  return target;
}

}  // namespace

Slot record_interleaving(Recorder& recorder, NodeId node, const Slot& separate) {
  return record_reorder(recorder, node, separate, separate_order, interleaved_order);
}

Slot record_separating(Recorder& recorder, NodeId node, const Slot& interleaved) {
  return record_reorder(recorder, node, interleaved, interleaved_order, separate_order);
}

}  // namespace bnnopt::onednn
