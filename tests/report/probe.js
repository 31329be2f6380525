// Uses the page as a reader would, and leaves what it saw in the element "probe".
addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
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
    histograms: all(".entropies").length,
    loads: all("[src], link, img, iframe").length + performance.getEntriesByType("resource").length,
    bad_numbers: /NaN|undefined|Infinity|null/.test(document.querySelector("main").innerHTML),
    overflows: document.documentElement.scrollWidth > innerWidth,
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
  seen.errors = window.errors;

  const result = document.body.appendChild(document.createElement("script"));
  result.type = "application/json";
  result.id = "probe";
  result.textContent = JSON.stringify(seen).replaceAll("<", "\\u003c");
});
