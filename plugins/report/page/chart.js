// Axes, and the frame that every plot is drawn in.

function roundTicks(low, high, leastStep = 0) {
  const wanted = Math.max((high - low) / 6, leastStep);
  const power = 10 ** Math.floor(Math.log10(wanted));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= wanted);
  const ticks = [];
  for (let index = Math.ceil(low / step); index * step <= high + step / 1e6; ++index) {
    ticks.push(index * step);
  }
  return ticks;
}

function logarithmicTicks(low, high) {
  if (high / low < 8) return roundTicks(low, high);
  const ticks = [];
  for (let power = 10 ** Math.floor(Math.log10(low)); power <= high; power *= 10) {
    ticks.push(...(high / low < 200 ? [1, 2, 5] : [1]).map((factor) => factor * power));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

// An axis that spans `values`. Its `at` gives a value's place, from 0 to 1.
function axis(title, values, { tick = trimmed, logarithmic, padding = 0.07, leastStep } = {}) {
  const [warp, unwarp] = logarithmic ? [(x) => Math.log(Math.max(x, 1)), Math.exp] : [Number, Number];
  const least = values.reduce((one, other) => Math.min(one, warp(other)), Infinity);
  const most = values.reduce((one, other) => Math.max(one, warp(other)), -Infinity);
  const margin = most > least ? (most - least) * padding : Math.abs(most) / 100 || 1;
  const [low, high] = [least - margin, most + margin];
  const ticks = (logarithmic ? logarithmicTicks : roundTicks)(unwarp(low), unwarp(high), leastStep);
  return { title, tick, ticks, at: (value) => (warp(value) - low) / (high - low) };
}

// `draw(x, y)` returns the marks, given functions from values to coordinates. A value beyond an
// axis is put on its end.
function chart(across, up, draw, { width = 360, height = 250 } = {}) {
  const [left, right, top, bottom] = [56, width - 14, 10, height - 38];
  const within = (place) => Math.min(Math.max(place, 0), 1);
  const x = (value) => left + within(across.at(value)) * (right - left);
  const y = (value) => bottom - within(up.at(value)) * (bottom - top);
  const gridline = (x1, y1, x2, y2) => svg("line", { class: "gridline", x1, y1, x2, y2 });
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, "aria-label": `${up.title} against ${across.title}` },
    across.ticks.map((tick) => [
      gridline(x(tick), top, x(tick), bottom),
      svg("text", { x: x(tick), y: bottom + 12 }, across.tick(tick)),
    ]),
    up.ticks.map((tick) => [
      gridline(left, y(tick), right, y(tick)),
      svg("text", { class: "end", x: left - 6, y: y(tick) }, up.tick(tick)),
    ]),
    svg("text", { x: (left + right) / 2, y: height - 6 }, across.title),
    svg("text", { transform: `translate(2 ${(top + bottom) / 2}) rotate(-90)` }, up.title),
    draw(x, y),
  );
}

const guide = (x1, y1, x2, y2) => svg("line", { class: "guide", x1, y1, x2, y2 });
const bar = (kind, left, right, top, bottom) =>
  svg("rect", { class: kind, x: left + 0.5, y: top, width: right - left - 1, height: bottom - top });
const staircase = (points) =>
  points.length > 0 &&
  svg("path", { class: "frontier", d: `M${points[0]}${points.map(([x, y]) => `H${x}V${y}`).join("")}` });
const legend = (...entries) =>
  html("div", { class: "legend" }, entries.map(([mark, name]) =>
    html("span", {}, svg("svg", { viewBox: "-7 -7 14 14" }, mark), name)));
