#include "bnnopt/plugins/hls.hpp"

#include "bnnopt/hardware/test_bench.hpp"
#include "printers.hpp"
#include "simulator.hpp"
#include "vendor.hpp"

namespace bnnopt {

namespace {

class HlsEmitter : public Emitter {
 public:
  [[nodiscard]] ProjectFiles emit(const Plan& plan, const Estimate& estimate,
                                  const GoldenVectors& golden) const override {
    validate(plan.device);
    ProjectFiles files{
#include "embedded_files.inc"
    };
    hls::print_config(plan, files);
    hls::print_top(plan, files);
    hls::print_guide(plan, estimate, files);
    files.merge(test_bench::golden_files(plan.network, golden));
    return files;
  }

  [[nodiscard]] Simulation simulate(const std::filesystem::path& folder,
                                    const fixed::Network& network, const Images& images,
                                    const RunOptions& options,
                                    const ProgressCallback& progress) const override {
    return hls::simulate(folder, network, images, options, progress);
  }

  [[nodiscard]] VendorFlow installed_flow() const override { return hls::installed_flow(); }

  [[nodiscard]] std::vector<VendorReport> run_vendor(
      const std::filesystem::path& folder, VendorFlow flow,
      const ProgressCallback& progress) const override {
    return hls::run_vendor(folder, flow, progress);
  }
};

}  // namespace

void register_hls(Registry& registry) {
  registry.emitters.add("hls", std::make_shared<HlsEmitter>());
}

}  // namespace bnnopt
