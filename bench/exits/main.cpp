// DAC'23's Table I, as Markdown. Models are kept in the folder, so run it again to resume.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "../job.hpp"
#include "bnnopt/analysis/exit_points.hpp"
#include "bnnopt/flow/predict.hpp"
#include "bnnopt/ir/model_file.hpp"
#include "bnnopt/learn/predictor.hpp"

namespace bnnopt::bench {

namespace {

constexpr std::array dropout_rates{0.125, 0.25, 0.375, 0.5};
constexpr double light_exit_width = 0.5;
// Of a parent's epochs, for each dropout rate and for none.
constexpr double child_share = 0.1;
constexpr double child_learning_rate = 0.002;
constexpr double most_ece = 0.015;
constexpr double most_flop = 0.6;
constexpr int timing_rounds = 5;

// A trained network under one exit policy, and how it does on the validation images.
struct Candidate {
  const Model* model;
  double dropout;
  PolicyScore raw;
  PolicyScore calibrated;

  [[nodiscard]] Model as(const PolicyScore& score) const {
    Model result = *model;
    result.temperature = score.temperature;
    result.exit_policy = score.policy;
    return result;
  }
};

// One parent's children: the first without dropout, and then one for each rate.
struct Family {
  std::vector<Model> models;
  std::vector<Candidate> plain;
  std::vector<Candidate> bayesian;
};

class Table {
 public:
  Table(const std::string& network, const std::string& data, const std::filesystem::path& folder,
        double scale, double epochs)
      : job_(network, data),
        prefix_(folder / fmt::format("{}-{}-{}-{:x}", network, scale, epochs,
                                     std::hash<std::string>{}(data) & 0xFFFFU)),
        scale_(scale),
        epochs_(epochs) {}

  void print() const {
    const int exits = count_stages(job_.network.graph);
    const Family single = family("single", {.scale = scale_});
    const Family paper = family("paper", {.scale = scale_, .exits = exits});
    const Family light =
        family("light", {.scale = scale_, .exits = exits, .exit_width = light_exit_width});
    const Candidate& plain = single.plain.front();

    fmt::print("### {}\n\n", job_.labels.at("network"));
    fmt::print(
        "| Network | Best in | p | Exit policy | Accuracy % | Raw ECE % | Calibrated ECE % | FLOP "
        "|\n");
    fmt::print("|---|---|--:|---|--:|--:|--:|--:|\n");
    print_optima("Single exit", single.plain, plain);
    print_optima("Dropout", single.bayesian, plain);
    print_optima("Exits", paper.plain, plain);
    print_optima("Both", paper.bayesian, plain);
    print_optima("Light exits", light.plain, plain);
    print_optima("Both, light", light.bayesian, plain);

    fmt::print(
        "\n| Network | Chosen as | p | Exit policy | Accuracy % | Raw ECE % | Calibrated ECE % | "
        "FLOP | "
        "Speed-up by the threshold | Against a single exit |\n");
    fmt::print("|---|---|--:|---|--:|--:|--:|--:|--:|--:|\n");
    print_savings("Both", paper.bayesian, plain);
    print_savings("Both, light", light.bayesian, plain);
    fmt::print("\n");
    std::fflush(stdout);
  }

 private:
  [[nodiscard]] Model trained(const std::string& name, const Model& start,
                              TrainOptions options) const {
    const std::filesystem::path path = fmt::format("{}-{}.bnn", prefix_.string(), name);
    if (std::filesystem::exists(path)) return load_model(path);
    options.design.exit_threshold = 1;
    const TrainSummary summary = train(job_.registry, start, job_.splits, options);
    fmt::print(stderr, "{}: {:.2f}% in {:.0f} s\n", path.stem().string(),
               100 * summary.validation.accuracy, summary.seconds);
    save_model(summary.model, path);
    return summary.model;
  }

  void add_candidates(const Model& model, double dropout, std::vector<Candidate>& found) const {
    const Dataset& images = job_.splits.validation.labelled;
    const Tensor logits = Predictor(job_.registry.evaluators.get(), model)
                              .logits(preprocessed(images, model.preprocessing));
    const Cost cost = cost_of(model.graph);
    for (const ExitRule rule : {ExitRule::ensemble, ExitRule::alone}) {
      for (const double threshold : exit_thresholds) {
        if (threshold < 1 && model.graph.exits() == 1) continue;
        const auto score = [&](bool calibrates) {
          return choose_calibration(logits, images.labels(), cost, 1,
                                    {calibrates, threshold, rule});
        };
        found.push_back({&model, dropout, score(false), score(true)});
      }
    }
  }

  // The child without dropout gets the same further training as the others.
  [[nodiscard]] Family family(const std::string& name, Design design) const {
    design.bayes_layers = 0;
    const Model parent = trained(name, job_.network, {design, {.epochs = epochs_}});
    Family result;
    result.models.reserve(dropout_rates.size() + 1);
    const auto add_child = [&](double rate, std::vector<Candidate>& candidates) {
      const TrainOptions options{
          {.dropout = rate, .bayes_layers = rate > 0 ? 1 : 0},
          {.epochs = child_share * epochs_, .learning_rate = child_learning_rate}};
      result.models.push_back(trained(fmt::format("{}-{}", name, rate), parent, options));
      add_candidates(result.models.back(), rate, candidates);
    };
    add_child(0, result.plain);
    for (const double rate : dropout_rates) add_child(rate, result.bayesian);
    return result;
  }

  // Its test figures. The accuracy and the FLOP are those of `shown`.
  [[nodiscard]] std::string cells(const Candidate& candidate, PolicyScore Candidate::* shown,
                                  const Candidate& plain) const {
    const auto test = [&](const PolicyScore& score) {
      return evaluate(job_.registry, candidate.as(score), job_.splits.test);
    };
    const Metrics raw = test(candidate.raw);
    const Metrics calibrated = test(candidate.calibrated);
    const Metrics& metrics = shown == &Candidate::raw ? raw : calibrated;
    const auto [threshold, rule] = candidate.raw.policy;
    return fmt::format(
        "{:g} | {} | {:.2f} | {:.2f} | {:.2f} | {:.3f}", candidate.dropout,
        metrics.exits.empty() ? "" : fmt::format("{}, {:g}", name_of(rule), threshold),
        100 * metrics.accuracy, 100 * raw.ece, 100 * calibrated.ece,
        static_cast<double>(metrics.flop_cached) / static_cast<double>(plain.raw.flop_cached));
  }

  // Chosen without calibration, as in the paper. Ties go to the cheaper.
  void print_optima(std::string_view name, const std::vector<Candidate>& candidates,
                    const Candidate& plain) const {
    const auto print_best = [&](std::string_view label, std::string_view metric, auto&& loss) {
      const Candidate& best = *std::ranges::min_element(candidates, {}, [&](const Candidate& one) {
        return std::pair(loss(one.raw), one.raw.flop_cached);
      });
      fmt::print("| {} | {} | {} |\n", label, metric, cells(best, &Candidate::raw, plain));
    };
    print_best(name, "accuracy", [](const PolicyScore& score) { return -score.accuracy; });
    print_best("", "ECE", [](const PolicyScore& score) { return score.ece; });
  }

  // Calibrated designs that hold either the single exit's accuracy or a share of its FLOP.
  void print_savings(std::string_view name, const std::vector<Candidate>& candidates,
                     const Candidate& plain) const {
    const auto print_best = [&](std::string_view aim, auto&& qualifies, auto&& loss) {
      const Candidate& best = *std::ranges::min_element(candidates, {}, [&](const Candidate& one) {
        return std::pair(!qualifies(one.calibrated), loss(one.calibrated));
      });
      if (!qualifies(best.calibrated))
        return fmt::print("| {} | {} | | none | | | | | | |\n", name, aim);
      const Model early = best.as(best.calibrated);
      const auto seconds = best_seconds({early, with_exit_policy(early, 1), *plain.model});
      fmt::print("| {} | {} | {} | {:.2f} | {:.2f} |\n", name, aim,
                 cells(best, &Candidate::calibrated, plain), seconds[1] / seconds[0],
                 seconds[2] / seconds[0]);
    };
    const auto share_of_flop = [&](const PolicyScore& score) {
      return static_cast<double>(score.flop_cached) / static_cast<double>(plain.raw.flop_cached);
    };
    print_best(
        "cheapest that is as accurate",
        [&](const PolicyScore& score) {
          return score.accuracy >= plain.raw.accuracy && score.ece <= most_ece;
        },
        share_of_flop);
    print_best(
        fmt::format("most accurate within {}", most_flop),
        [&](const PolicyScore& score) { return share_of_flop(score) <= most_flop; },
        [](const PolicyScore& score) { return -score.accuracy; });
  }

  // For the test images. The models take turns, so that a busy machine slows all alike.
  [[nodiscard]] std::vector<double> best_seconds(const std::vector<Model>& models) const {
    std::vector seconds(models.size(), std::numeric_limits<double>::infinity());
    for (int round = 0; round < timing_rounds; ++round) {
      for (std::size_t index = 0; index < models.size(); ++index) {
        const Images images = preprocessed(job_.splits.test.labelled, models[index].preprocessing);
        seconds[index] =
            std::min(seconds[index], predict(job_.registry, models[index], images).seconds);
      }
    }
    return seconds;
  }

  Job job_;
  std::filesystem::path prefix_;
  double scale_;
  double epochs_;
};

void run(const std::vector<std::string>& args) {
  if (args.size() < 5) throw Error("usage: bench_exits DATA FOLDER SCALE EPOCHS NETWORK...");
  for (const std::string& network : std::span(args).subspan(4))
    Table(network, args[0], args[1], std::stod(args[2]), std::stod(args[3])).print();
}

}  // namespace

}  // namespace bnnopt::bench

int main(int argc, char** argv) { return bnnopt::bench::run_main(argc, argv, bnnopt::bench::run); }
