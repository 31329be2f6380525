#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bnnopt/analysis/cost.hpp"
#include "bnnopt/flow/deploy.hpp"
#include "bnnopt/flow/json.hpp"
#include "bnnopt/flow/predict.hpp"
#include "bnnopt/flow/train.hpp"

// What --json prints. Scripts rely on these keys, so add to them and rename none.
namespace bnnopt::cli {

[[nodiscard]] std::string inspect_json(const Graph& graph, const Cost& cost, int samples);
[[nodiscard]] std::string train_json(const TrainSummary& summary, const TrainOptions& options,
                                     const std::filesystem::path& model);
[[nodiscard]] std::string evaluate_json(const Metrics& metrics, const EvaluateOptions& options,
                                        const std::vector<std::string>& notes);
[[nodiscard]] std::string predict_json(const PredictSummary& summary,
                                       const std::vector<double>& exit_shares,
                                       const PredictOptions& options,
                                       const std::filesystem::path& out,
                                       const std::vector<std::filesystem::path>& files,
                                       const std::vector<Verdict>& verdicts);
[[nodiscard]] std::string fetch_json(const std::filesystem::path& folder);
[[nodiscard]] std::string model_export_json(const std::filesystem::path& file);
[[nodiscard]] std::string report_json(const std::vector<std::filesystem::path>& files);
[[nodiscard]] std::string export_json(const ExportSummary& summary,
                                      const std::filesystem::path& out);
[[nodiscard]] std::string verify_json(const VerifySummary& summary,
                                      const std::optional<Comparison>& comparison);

}  // namespace bnnopt::cli
