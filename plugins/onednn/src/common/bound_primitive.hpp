#pragma once

#include <initializer_list>
#include <vector>

#include "common/dnnl.hpp"

namespace bnnopt::onednn {

/// A primitive together with its arguments, so that running it allocates nothing.
class BoundPrimitive {
 public:
  struct Argument {
    int name;
    Layout layout;
    void* data;
  };

  /// Arguments with an empty layout are left out.
  BoundPrimitive(dnnl::primitive primitive, const dnnl::engine& engine,
                 std::initializer_list<Argument> arguments);

  /// Copies `source` to `target`, converting layout and type.
  [[nodiscard]] static BoundPrimitive reorder(const dnnl::engine& engine, const Layout& from,
                                              const void* source, const Layout& to, void* target);

  /// Points an argument at other memory, also for copies of this object.
  void bind(int name, const void* data) const;
  void run(const dnnl::stream& stream) const;

 private:
  dnnl::primitive primitive_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

}  // namespace bnnopt::onednn
