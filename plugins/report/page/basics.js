// Elements, numbers and the tooltip. Strings become text nodes, and are never parsed as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const trimmed = (value) => String(Number(value.toPrecision(6)));
const places = (digits) => (value) => value.toFixed(digits);
const percent = (value) => `${(100 * value).toFixed(2)}%`;
const shortPercent = (value) => `${trimmed(100 * value)}%`;
const abbreviated = (minimumSignificantDigits) => new Intl.NumberFormat(
  "en", { notation: "compact", minimumSignificantDigits, maximumSignificantDigits: 3 }).format;
const compact = abbreviated(3);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function duration(seconds) {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

// Shows `text()` beside `element` while it has the pointer or the focus.
function withTooltip(element, text) {
  const tooltip = document.getElementById("tooltip");
  const show = () => {
    tooltip.textContent = text();
    tooltip.hidden = false;
    const { left, right, top } = element.getBoundingClientRect();
    const fits = right + 10 + tooltip.offsetWidth < document.documentElement.clientWidth;
    tooltip.style.left = `${fits ? right + 10 : Math.max(left - 10 - tooltip.offsetWidth, 0)}px`;
    tooltip.style.top = `${Math.max(Math.min(top, innerHeight - tooltip.offsetHeight - 8), 0)}px`;
  };
  const hide = () => (tooltip.hidden = true);
  return filled(element, { pointerenter: show, focus: show, pointerleave: hide, blur: hide }, []);
}
