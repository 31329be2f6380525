// Uses a study's page as a reader would, and returns what it saw.
function look(all, texts) {
  const tooltip = document.getElementById("tooltip");
  const seen = {
    title: texts("h1"),
    sections: texts("h2"),
    text: document.querySelector("main").textContent,
    commands: texts(".finalist code"),
    winners: texts("#winners td:first-child"),
    states: texts("#trials tr[data-run] td:nth-child(2)"),
    plots: all("#trade-offs .card").length,
    points: all("#trade-offs .card:first-child [data-run]").length,
    correlations: all("#correlation td").length,
    reliability_bars: all(".reliability g rect").length,
    exits: texts(".exits tr:last-child td"),
    histograms: all(".entropies").length,
  };

  const point = all('#trade-offs [data-run="trial-1"]')[0];
  if (point) {
    point.scrollIntoView({ block: "center" });
    const { x, y, width, height } = point.getBoundingClientRect();
    const under = document.elementFromPoint(x + width / 2, y + height / 2).closest("[data-run]");
    under.dispatchEvent(new Event("pointerenter"));
    seen.tooltip = tooltip.hidden ? "" : tooltip.textContent;
    under.dispatchEvent(new Event("pointerleave"));
    seen.tooltip_goes = tooltip.hidden;
  }
  all("#trade-offs input")[0]?.click();
  seen.all_points = all("#trade-offs .card:first-child [data-run]").length;

  for (const order of ["ascending", "descending"]) {
    all("#trials th button").find((button) => button.textContent === "FLOP cached").click();
    seen[order] = texts("#trials tr[data-run] td:first-child");
  }
  return seen;
}
