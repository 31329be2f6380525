// The study as trials.json has it, and what the page derives from that.

const study = JSON.parse(document.getElementById("study").textContent);
const cost = study.goal.cost;

// `sign` is 1 where higher is better.
const costMetric = { text: compact, tick: abbreviated(1), sign: -1, logarithmic: true };
const metrics = {
  accuracy: { name: "Accuracy", text: percent, tick: shortPercent, sign: 1 },
  ece: { name: "ECE", text: percent, tick: shortPercent, sign: -1 },
  ape: { name: "aPE", text: places(3), tick: trimmed, sign: 1 },
  nll: { name: "NLL", text: places(3) },
  brier: { name: "Brier score", text: places(3) },
  mutual_information: { name: "Mutual information", text: places(4) },
  noise_mutual_information: { name: "… on noise", text: places(4) },
  ood_auroc: { name: "OOD AUROC", text: places(3) },
  ood_fpr95: { name: "OOD FPR95", text: percent },
  flop: { name: "FLOP", ...costMetric },
  flop_cached: { name: "FLOP cached", ...costMetric },
  latency_cycles: { name: "Estimated cycles", ...costMetric },
};
const objectives = ["accuracy", "ece", "ape", cost];
const costs = [...new Set(["flop", "flop_cached", cost])];
const limits = {
  accuracy: study.limits.min_accuracy,
  ece: study.limits.max_ece,
  ape: study.limits.min_ape,
  [cost]: study.limits.max_cost,
};

const isSame = (one) => (other) => one.number === other?.number && one.finalist === other.finalist;

// Every training run. Those that were reported also have test figures and diagrams.
const runs = [...study.trials, ...study.finalists].map((run, order) => {
  const isThis = isSame(run);
  return {
    ...run,
    ...[...study.front, study.nearest_miss].find(isThis),
    order,
    onFront: study.front.some(isThis),
    wins: study.winners.filter(isThis).map((winner) => winner.name),
  };
});
const runOf = (design) => runs.find(isSame(design));
const complete = runs.filter((run) => run.validation);
const feasible = runs.filter((run) => run.feasible);
const winners = [...new Set(study.winners.map(runOf))];
const palette = ["#2563eb", "#d9570f", "#0d8a62", "#9333ea", "#d1266e", "#0b86a5", "#8a6d0b"];
winners.forEach((run, index) => (run.color = palette[index % palette.length]));

// The four of HEART'25, the exits if there are several, and any other that this study varies.
const parameters = Object.keys(runs[0]?.params ?? {}).filter(
  (key) => ["scale", "prune", "dropout", "bayes_layers"].includes(key) || (key === "exits" && runs[0].params.exits > 1) ||
    runs.some((run) => run.params[key] !== runs[0].params[key]));

// With as many decimals as any run needs, so that a column lines up.
const parameterText = Object.fromEntries(parameters.map((key) => {
  const decimals = (run) => String(run.params[key]).split(".")[1]?.length ?? 0;
  const digits = runs.reduce((most, run) => Math.max(most, decimals(run)), 0);
  return [key, (value) => (typeof value === "number" && digits <= 6 ? value.toFixed(digits) : value)];
}));

const nameOf = (key) => metrics[key]?.name ?? key[0].toUpperCase() + key.slice(1).replace("_", " ");
const titleOf = (run) => `${run.finalist ? "Finalist" : "Trial"} ${run.number}`;
const anchorOf = (run) => titleOf(run).toLowerCase().replace(" ", "-");
const figuresOf = (run) => run.test ?? run.validation;
const imagesOf = (run) => counted(figuresOf(run).images, `${run.test ? "test" : "validation"} image`);
const designOf = (run) =>
  parameters.map((key) => `${nameOf(key).toLowerCase()} ${run.params[key]}`).join(", ");
const objectivesOf = (figures) =>
  objectives.map((key) => `${nameOf(key)} ${metrics[key].text(figures[key])}`).join("\n");

function statusOf(run) {
  if (!run.validation) return "failed";
  if (!run.feasible) return "infeasible";
  if (run.onFront) return "front";
  return study.front.some(isSame({ ...run, finalist: true })) ? "replaced" : "feasible";
}

function describe(run) {
  const lines = [[titleOf(run), ...run.wins].join(" · "), designOf(run)];
  if (run.validation) lines.push(objectivesOf(run.validation), `Score ${run.score.toFixed(3)}`);
  if (run.stopped_early) lines.push("Stopped early");
  if (statusOf(run) === "replaced") lines.push("Its finalist took its place on the front");
  return [...lines, run.misses, run.message].filter(Boolean).join("\n");
}

// Marks `element` as standing for `run`, so that pointing at it lights that run up everywhere.
function linked(element, run) {
  const light = (on) => () => {
    for (const other of document.querySelectorAll(`[data-run="${anchorOf(run)}"]`)) {
      other.classList.toggle("lit", on);
    }
  };
  const attributes = { "data-run": anchorOf(run), pointerenter: light(true), pointerleave: light(false) };
  return filled(element, attributes, []);
}
