// Building elements. Text only ever enters the page as text nodes, never as markup.

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif";
const HALO = {
  stroke: "white",
  "stroke-width": 3,
  "paint-order": "stroke",
  "stroke-linejoin": "round",
};

function set(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child));
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  set(document.createElement(tag), attributes, ...children);

const svg = (tag, attributes = {}, ...children) =>
  set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, ...children);

function fill(element, ...children) {
  element.replaceChildren();
  return set(element, {}, ...children);
}

// Three significant digits, and no more than three decimals.
function short(value) {
  const whole = Math.floor(Math.log10(Math.abs(value))) + 1;
  return value.toFixed(Math.min(Math.max(3 - whole, 0), 3));
}

function extent(values) {
  const known = values.filter((value) => value !== null);
  return [Math.min(...known), Math.max(...known)];
}

const withCommas = (items) => items.flatMap((item) => [", ", item].flat()).slice(1);

// Calls `redraw` now, and whenever the element's width changes.
function followWidth(element, redraw) {
  let width = element.clientWidth;
  redraw(width);
  new ResizeObserver(() => {
    if (!element.clientWidth || element.clientWidth === width) return;
    width = element.clientWidth;
    requestAnimationFrame(() => redraw(width));
  }).observe(element);
}

// A drawing with one unit to a pixel, so that its text keeps its size on any screen.
const sized = (width, height) => ({
  width,
  height,
  viewBox: `0 0 ${width} ${height}`,
  "font-family": FONT,
  "font-size": 12,
});

let messageTimer;
function tell(text) {
  fill($("#message"), text).hidden = false;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => ($("#message").hidden = true), 6000);
}
