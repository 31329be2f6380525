// The page of an exported accelerator: its use of the device, its timeline and its stages.

const design = JSON.parse(document.getElementById("design").textContent);
const resources = { dsp: "DSP", lut: "LUT", ff: "FF", bram18: "BRAM18" };
const bottleneck = design.stages.reduce((most, stage) => (stage.busy_cycles > most.busy_cycles ? stage : most));

const whole = (value) => value?.toLocaleString("en");
const rounded = (value) => value && whole(Number(value.toPrecision(3)));
const share = (part, all) => (all > 0 ? part / all : 0);
const roughPercent = (value) => `${(100 * value).toFixed(value < 0.1 ? 1 : 0)}%`;
const shortened = (name) => (name.length > 22 ? `${name.slice(0, 21)}…` : name);
const costs = (of) => Object.keys(resources).map((key) => whole(of[key]));
const markOf = (stage) => (stage === bottleneck ? "bottleneck" : undefined);

const section = (id, title, note, content) =>
  html("section", {}, html("h2", {}, title), html("p", {}, note), filled(content, { id }, []));
const cells = (tag, values) => values.map((value) => html(tag, {}, value));
const tableCard = (titles, rows) =>
  html("div", { class: "card scroll" }, html("table", {}, html("tr", {}, cells("th", titles)), rows));

function headline() {
  const card = (title, figure, note) =>
    html("div", { class: "card" }, html("h3", {}, title), html("b", {}, figure), html("small", {}, note));
  return html("div", { class: "grid headline" },
    card("Latency", counted(design.latency_cycles, "cycle"),
      `${rounded(design.latency_microseconds)} µs at ${rounded(1000 / design.clock_ns)} MHz`),
    card("Bottleneck", shortened(bottleneck.name), `busy for ${counted(bottleneck.busy_cycles, "cycle")} per image`),
    card("Monte Carlo", counted(design.engines, "engine"), `for ${counted(design.samples, "sample")}` +
      (design.exits > 1 ? ` from ${design.exits} exits, at a threshold of ${design.exit_threshold}` : "")),
    card("Energy, first-order", `${rounded(design.energy_microjoules)} µJ/image`,
      `at ${rounded(design.power_watts)} W, of which ${design.device.static_watts.toFixed(1)} W static`));
}

function resourceCard([key, title]) {
  const all = design.device[key];
  const largest = design.stages.filter((stage) => stage[key] > 0).sort((a, b) => b[key] - a[key]);
  return html("div", { class: "card" },
    html("h3", {}, `${title} ${roughPercent(share(design[key], all))}`,
      html("small", {}, `${whole(design[key])} of ${whole(all)}`)),
    html("div", { class: "meter" },
      html("div", { class: "used", style: `width: ${100 * share(design[key], all)}%` }),
      html("div", { class: "limit", style: `left: ${100 * share(design.budget[key], all)}%` })),
    html("small", {}, `${roughPercent(share(design[key], design.budget[key]))} of the budget of ${whole(design.budget[key])}`),
    html("table", {}, largest.slice(0, 3).map((stage) => html("tr", {}, cells("td", [stage.name, whole(stage[key])])))));
}

// A stage's bar runs from its first word to its last. The solid part is as long as it is at work.
function timeline() {
  const [width, left, pitch] = [1100, 140, 20];
  const bottom = pitch * design.stages.length;
  const last = Math.max(...design.stages.map((stage) => stage.last_cycle));
  const cycles = axis("cycles", [0, last], { tick: whole, padding: 0, leastStep: 1 });
  const x = (cycle) => left + cycles.at(cycle) * (width - left - 24);
  const row = (stage, index) => {
    const top = pitch * index;
    const upTo = (kind, end) =>
      bar(kind, x(stage.first_cycle), Math.max(x(end), x(stage.first_cycle) + 3), top + 3, top + pitch - 3);
    const marks = svg("g", { class: markOf(stage), tabindex: 0 },
      svg("text", { class: "end", x: left - 8, y: top + pitch / 2 }, shortened(stage.name)),
      upTo("waiting", stage.last_cycle),
      upTo("working", Math.min(stage.first_cycle + stage.busy_cycles, stage.last_cycle)));
    return withTooltip(marks, () =>
      `${stage.name}\ncycles ${whole(stage.first_cycle)} to ${whole(stage.last_cycle)}\nbusy for ${whole(stage.busy_cycles)}`);
  };
  const swatch = (kind) => bar(kind, -7, 7, -5, 5);
  return html("div", { class: "card scroll" },
    svg("svg", { class: "plot", viewBox: `0 -6 ${width} ${bottom + 44}`, "aria-label": "When each stage works" },
      cycles.ticks.map((tick) => [
        svg("line", { class: "gridline", x1: x(tick), y1: 0, x2: x(tick), y2: bottom }),
        svg("text", { x: x(tick), y: bottom + 12 }, cycles.tick(tick)),
      ]),
      svg("text", { x: (left + width) / 2, y: bottom + 30 }, cycles.title),
      design.stages.map(row)),
    legend([swatch("working"), "at work, in all"], [swatch("waiting"), "waiting for another stage"],
      [swatch("working bottleneck"), "the bottleneck"]));
}

function stageTable() {
  const row = (stage) => html("tr", { class: markOf(stage) }, cells("td", [
    stage.name, stage.shape, stage.type, stage.weight_type, stage.copies, stage.values_per_word,
    stage.multipliers && whole(stage.multipliers) + (stage.lut_multipliers ? ` (${stage.lut_multipliers})` : ""),
    stage.multipliers && roughPercent(stage.utilization), whole(stage.indexing?.lut), whole(stage.fifo_depth),
    whole(stage.busy_cycles), ...costs(stage), stage.energy_microjoules.toFixed(2)]));
  const total = ["Total", ...Array(10), ...costs(design), design.energy_microjoules.toFixed(2)];
  return tableCard(
    ["Stage", "Output", "Type", "Weights", "Copies", "Word", "Multipliers", "Useful", "Index LUT", "FIFO", "Busy",
      ...Object.values(resources), "µJ"],
    [design.stages.map(row), html("tr", { class: "total" }, cells("td", total))]);
}

function widthTable({ validation, margins }) {
  const row = (name, { accuracy, ece, ape }) =>
    html("tr", {}, cells("td", [name, percent(accuracy), percent(ece), ape.toFixed(4)]));
  return tableCard(["", "Accuracy", "ECE", "aPE"],
    [row("Float", validation.float), row("Fixed point, emulated", validation.fixed), row("Margin", margins)]);
}

function vendorTable(reports) {
  const row = (report) => html("tr", {}, cells("td", [
    report.step, whole(report.latency_cycles), report.clock_ns?.toFixed(2), report.power_watts?.toFixed(2),
    ...costs(report)]));
  return tableCard(["Source", "Cycles", "Period, ns", "W", ...Object.values(resources)],
    [{ ...design, step: "bnnopt's estimate", clock_ns: undefined }, ...reports].map(row));
}

filled(document.querySelector("main"), {}, [
  html("div", { class: "kicker" }, "bnnopt accelerator"),
  html("h1", {}, `${counted(design.stages.length, "stage")} on the ${design.device.name}`),
  html("p", {}, `For ${design.part} at ${design.clock_ns} ns. Unless a figure names a vendor's tool, it is `,
    "bnnopt's own estimate. Only Vitis and Vivado can say whether the design meets timing."),
  headline(),
  design.vendor && section("vendor", "From the vendor's tools", "As their reports give it.", vendorTable(design.vendor)),
  section("device", "Use of the device", "The mark is the budget. Below each bar are the stages that take most.",
    html("div", { class: "grid" }, Object.entries(resources).map(resourceCard))),
  section("timeline", "One image through the pipeline",
    "Each bar runs from a stage's first word to its last. Of several engines, the first is shown.", timeline()),
  section("stages", "Stages",
    "Word is the values that move at once. Multipliers are per copy, with those built from LUTs in brackets. " +
    "Useful is the share of their steps that have a non-zero weight, and Index LUT what it takes to find the " +
    "operands. FIFO is the depth behind the stage, and Busy its cycles per image. The total includes the " +
    "ports and the static energy.", stageTable()),
  design.widths && section("widths", "What the widths cost",
    `On ${counted(design.widths.validation.images, "validation image")}, after ${counted(design.widths.trials, "trial")}.`,
    widthTable(design.widths)),
]);
