// The sections of the page.

const card = (...children) => html("div", { class: "card" }, children);
const grid = (...children) => html("div", { class: "grid" }, children);
const section = (title, introduction, ...children) =>
  html("section", { id: title.toLowerCase() }, html("h2", {}, title), html("p", {}, introduction), children);
const badge = (run) =>
  html("span", { class: "badge", style: run.color && `--color: ${run.color}` }, run.number);
const tableOf = (titles, rows) =>
  html("table", {}, html("tr", {}, titles.map((title) => html("th", {}, title))), rows);
const cells = (...contents) => contents.flat().map((content) => html("td", {}, content));
const intervalOf = (figures, key) => figures.intervals?.[key]?.map(metrics[key].text).join(" – ");

function command(run) {
  if (!run.export) return run.validation && html("p", {}, "Others beat this design, so its model was not kept.");
  const code = html("code", {}, run.export);
  // Where the clipboard is out of reach, the selection is ready to be copied by hand.
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    await navigator.clipboard.writeText(run.export);
    target.textContent = "Copied";
  };
  return html("div", { class: "command" }, code, html("button", { click: copy }, "Copy"));
}

function header(sections) {
  const { network, data } = study.settings;
  const lastPart = (path) => path?.split("/").findLast(Boolean);
  const title = [lastPart(network), lastPart(data)].filter(Boolean).join(" on ") || "A search";
  document.title = `${title} · bnnopt`;
  const inForce = objectives.filter((key) => limits[key] !== null).map(
    (key) => `${nameOf(key)} ${metrics[key].sign > 0 ? "≥" : "≤"} ${metrics[key].text(limits[key])}`);
  const facts = [
    `${counted(study.trials.length, "trial")} in ${duration(study.seconds)}`,
    `Strategy ${study.goal.strategy}`, ...inForce,
    ...(study.baseline_scale < 1 ? [`Baseline at scale ${study.baseline_scale}`] : [])];
  return html("header", {},
    html("nav", {}, sections.map(({ id, firstChild }) => html("a", { href: `#${id}` }, firstChild.textContent))),
    html("div", { class: "kicker" }, "bnnopt search report"),
    html("h1", {}, title), html("p", {}, facts.join("  ·  ")));
}

// Both sides are validation figures, since the baseline has no others.
function comparison(run, key) {
  const [ours, theirs] = [run.validation[key], study.baseline[key]];
  const signed = (value, digits) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
  let change = `${signed(100 * (ours - theirs), 2)} points`;
  if (key === "ape") change = `${signed(ours - theirs, 3)} nats`;
  if (key === cost) change = `${compact(Math.max(theirs / ours, ours / theirs))}× ${ours > theirs ? "more" : "less"}`;
  return html("small", {},
    html("span", { class: metrics[key].sign * (ours - theirs) < 0 ? "bad" : "good" }, change),
    " against the baseline");
}

function headline() {
  const design = study.best ?? study.nearest_miss;
  if (!design) return card(html("h3", { class: "bad" }, "No trial is complete, so there is no design to show."));
  const run = runOf(design);
  const figures = figuresOf(run);
  const note = (key) => key === cost ? "per image"
    : intervalOf(figures, key) && `95% interval ${intervalOf(figures, key)}`;
  return html("div", { class: "card", id: "headline" },
    html("div", { class: "heading" }, badge(run),
      study.best ? html("h3", {}, "Best design")
        : html("h3", { class: "bad" }, `No design is feasible. The nearest misses: ${run.misses}`),
      html("small", {}, `${designOf(run)} · on ${imagesOf(run)}, and compared on the validation images`)),
    html("div", { class: "grid headline" }, objectives.map((key) => html("div", {},
      html("small", {}, nameOf(key)), html("b", {}, metrics[key].text(figures[key])),
      html("small", {}, note(key)), comparison(run, key)))),
    command(run));
}

function winnersSection() {
  const wonBy = {
    "Opt-Accuracy": "accuracy", "Opt-Confidence": "ece", "Opt-Uncertainty": "ape", "Opt-Efficiency": cost,
  };
  const keys = ["accuracy", "ece", "ape", ...costs];
  const rows = study.winners.map((winner) => {
    const run = runOf(winner);
    const figures = figuresOf(run);
    const won = wonBy[winner.name];
    return linked(html("tr", {}, cells(
      html("a", { href: `#${anchorOf(run)}` }, badge(run), " ", winner.name),
      won ? `${nameOf(won)} ${metrics[won].text(run.validation[won])}` : `Score ${run.score.toFixed(3)}`,
      parameters.map((key) => parameterText[key](run.params[key])),
      keys.map((key) => html("span", {}, metrics[key].text(figures[key]),
        html("small", {}, intervalOf(figures, key)?.replace("% – ", " – ")))),
      run.test ? "test" : "validation")), run);
  });
  return section("Winners",
    "The three best scores on the Pareto front, and its extreme in each metric. Small figures are 95% intervals.",
    html("div", { class: "card scroll" },
      tableOf(["", "Won on validation with", ...[...parameters, ...keys].map(nameOf), "Images"], rows)));
}

function tradeOffSection() {
  const pairs = [[cost, "accuracy"], [cost, "ece"], [cost, "ape"],
    ["accuracy", "ece"], ["ape", "ece"], ["ape", "accuracy"]];
  const plots = grid();
  const draw = (showsAll) =>
    plots.replaceChildren(...pairs.map((pair) => card(tradeOff(...pair, showsAll ? complete : feasible))));
  // The designs that miss a limit often miss it by far, and squeeze the others into a corner.
  const missing = complete.length - feasible.length;
  const isOptional = missing > 0 && feasible.length >= 3;
  draw(!isOptional);
  const key = legend(
    [dot("front"), "Pareto front"], [dot("feasible"), "Feasible"], [dot("infeasible"), "Misses a limit"],
    [diamond(), "Baseline"], [staircase([[-7, 0], [7, 0]]), "Best in these two"], [guide(-7, 0, 7, 0), "Limit"]);
  if (isOptional) {
    key.append(html("label", {},
      html("input", { type: "checkbox", change: ({ target }) => draw(target.checked) }),
      `Also show ${counted(missing, "infeasible design")}`));
  }
  return section("Trade-offs",
    "Each point is a trained design, on the validation images. Point at one to see it.", key, plots);
}

function searchSection() {
  const titled = (title, figure, caption) =>
    card(html("h3", {}, title), html("p", {}, html("small", {}, caption)), figure);
  return section("Search", "How it went, and what each parameter did.",
    html("div", { class: "grid", style: "--column: 460px" },
      titled("Progress", progress(),
        "The line is the best feasible score so far. Very low scores sit on the lower edge."),
      titled("Correlation", correlationMatrix(),
        "Pearson's, over the complete trials, which are not an even sample of the designs.")));
}

function exitTable({ exits, exit_threshold: threshold, exit_rule: rule }) {
  const subject = rule === "alone" ? "an exit alone" : "the ensemble so far";
  const policy = threshold < 1 ? `An image leaves once ${subject} gives a class more than ${threshold}.`
    : "No image leaves early.";
  const rows = exits.map((exit, number) => html("tr", {}, cells(`Exit ${number}`,
    [exit.accuracy, exit.ece, exit.ensemble_accuracy, exit.ensemble_ece].map(percent),
    compact(exit.flop_cached), percent(exit.share))));
  return html("div", { class: "exits scroll" },
    tableOf(["", "Accuracy", "ECE", "Ensemble's accuracy", "Ensemble's ECE", "FLOP cached", "Images that it answers"], rows),
    html("p", {}, html("small", {}, `${policy} Accuracy and ECE are on all images; an ensemble includes the exits before it.`)));
}

function finalistCard(run) {
  const figures = figuresOf(run);
  const rows = Object.keys(metrics).filter((key) => key in figures && !metrics[key].logarithmic).map((key) =>
    html("tr", {}, cells(nameOf(key), metrics[key].text(figures[key]), html("small", {}, intervalOf(figures, key)),
      html("small", {}, figures.raw && metrics[key].text(figures.raw[key])))));
  const swatch = (kind) => bar(kind, -6, 6, -5, 5);
  const facts = [designOf(run), `${nameOf(cost)} ${compact(figures[cost])}`,
    figures.temperature && `temperature ${figures.temperature.toFixed(2)}`, `on ${imagesOf(run)}`];
  return html("div", { class: "card finalist", id: anchorOf(run) },
    html("div", { class: "heading" }, badge(run), html("h3", {}, titleOf(run)),
      run.wins.map((name) => html("span", { class: "tag" }, name)),
      html("small", {}, facts.filter(Boolean).join(" · ")), html("small", { class: "bad" }, run.misses)),
    grid(tableOf(["", "Value", "95% interval", "Raw"], rows), figures.diagrams && [
      html("div", { class: "reliability" },
        legend([swatch("clean"), "Reliability"], [guide(-7, 0, 7, 0), "Perfect calibration"]),
        reliabilityDiagram(figures)),
      html("div", { class: "entropies" },
        legend([swatch("clean"), "Clean images"], [swatch("noise"), "Gaussian noise"]),
        entropyHistograms(figures))]),
    figures.exits && exitTable(figures),
    command(run));
}

function finalistsSection() {
  const nearest = study.nearest_miss ? [runOf(study.nearest_miss)] : [];
  const shown = new Set([...winners, ...nearest, ...complete.filter((run) => run.finalist)]);
  return section("Finalists",
    "The winners and the designs that had a longer run. A good one follows the diagonal, and is " +
    "unsure of noise. Raw figures are uncalibrated.",
    [...shown].map(finalistCard));
}

function trialsSection() {
  const column = (title, value, text = String) => ({ title, value, text });
  const columns = [
    column("Run", (run) => run.order, (index) => titleOf(runs[index])),
    column("State", statusOf),
    ...parameters.map((key) => column(nameOf(key), (run) => run.params[key], parameterText[key])),
    ...["accuracy", "ece", "ape", "nll", ...costs].map(
      (key) => column(nameOf(key), (run) => run.validation?.[key], metrics[key].text)),
    column("Score", (run) => run.score, places(3)),
    column("Parent", (run) => run.parent ?? undefined),
    column("Epochs", (run) => run.epochs, places(1)),
    column("Seconds", (run) => run.seconds, places(1)),
  ];
  const entries = runs.map((run) => {
    const more = html("tr", { hidden: "" }, html("td", { class: "prose", colspan: columns.length + 1 },
      html("div", {}, run.misses, run.message), command(run)));
    const row = html("tr", { class: statusOf(run) },
      cells(columns.map(({ value, text }) => (value(run) ?? null) === null ? "" : text(value(run))),
        html("button", { click: () => (more.hidden = !more.hidden) }, run.export ? "Export" : "Note")));
    return { run, rows: [linked(row, run), more] };
  });
  const body = html("tbody", {}, entries.map(({ rows }) => rows));
  const headings = columns.map(({ title, value }, index) => html("th", {}, html("button", {
    click: () => {
      const sign = headings[index].ariaSort === "ascending" ? -1 : 1;
      for (const heading of headings) heading.removeAttribute("aria-sort");
      headings[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      // Runs without the figure go last either way.
      entries.sort(({ run: one }, { run: other }) =>
        (value(one) === undefined) - (value(other) === undefined) ||
        sign * ((value(one) > value(other)) - (value(one) < value(other))));
      filled(body, {}, entries.map(({ rows }) => rows));
    },
  }, title)));
  return section("Trials", "Validation figures. Click a heading to sort. They are also in trials.csv and trials.json.",
    html("div", { class: "card scroll" },
      html("table", {}, html("thead", {}, html("tr", {}, headings, html("th"))), body)),
    html("details", { class: "card" }, html("summary", {}, "Settings"),
      html("table", {}, Object.entries(study.settings).map(
        ([name, value]) => html("tr", {}, cells(name), html("td", { class: "prose" }, value))))));
}

const sections = [
  ...(winners.length ? [winnersSection()] : []),
  ...(complete.length ? [tradeOffSection(), searchSection(), finalistsSection()] : []),
  trialsSection(),
];
document.querySelector("main").append(header(sections), headline(), ...sections);
