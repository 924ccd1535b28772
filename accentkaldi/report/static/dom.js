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

function saveSvg(drawing, name) {
  const text = new XMLSerializer().serializeToString(drawing);
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  html("a", { href, download: `${name}.svg` }).click();
}

let messageTimer;
function tell(text) {
  fill($("#message"), text).hidden = false;
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => ($("#message").hidden = true), 6000);
}
