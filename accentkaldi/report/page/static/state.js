// What the reader has chosen. Every view redraws from this, and the page's address holds it, so
// that Back, a reload and a shared link restore it.

const valuesOf = (selector) => $$(`${selector} option`).map((option) => option.value);
const oneOf = (selector) => (text) => (valuesOf(selector).includes(text) ? text : undefined);
const speakerField = {
  write: (index) => speakers[index]?.name ?? "",
  read: (name) => (name ? byName.get(name) : null),
};
// Nobody is chosen at first, unless the page is about new speakers or about one person.
const subject = speakers.findIndex(({ placed }) => (data.isPlacing ? placed : speakers.length < 2));

// How each choice starts, and how it is written in the address and read back, if it can be.
const FIELDS = {
  speaker: { start: subject < 0 ? null : subject, ...speakerField },
  other: { start: null, ...speakerField }, // the speaker being compared with
  column: {
    start: data.columns[data.firstColumn],
    write: (column) => column.name,
    read: (name) => data.columns.find((column) => column.name === name),
  },
  level: { start: null, read: (text) => text }, // the one value of that column to pick out
  query: { start: "", read: (text) => text },
  pair: { start: valuesOf("#pair")[0], read: oneOf("#pair") },
  cluster: { start: "", read: oneOf("#tree-part") },
  map: { start: "", read: (text) => text }, // each plot's zoom and centre
  geography: { start: "", read: (text) => text },
};

function fromAddress() {
  const given = new URLSearchParams(location.search);
  const value = (key, { start, read }) => {
    const found = given.has(key) ? read(given.get(key)) : undefined;
    return found === undefined ? start : found;
  };
  return Object.fromEntries(Object.entries(FIELDS).map(([key, own]) => [key, value(key, own)]));
}

// Where a change of these fields shows.
function sectionOf(keys) {
  const elsewhere = { pair: "#pairs", cluster: "#tree", geography: "#geography" };
  const key = keys.find((own) => own in FIELDS);
  const isNew = key === "speaker" && data.isPlacing && speakers[state.speaker]?.placed;
  return key ? (isNew ? "#speaker" : (elsewhere[key] ?? "#map")) : "";
}

function toAddress(changed) {
  const address = new URL(location);
  address.hash = sectionOf(changed);
  for (const [key, { start, write = String }] of Object.entries(FIELDS)) {
    if (state[key] === start) address.searchParams.delete(key);
    else address.searchParams.set(key, write(state[key]));
  }
  return address.href;
}

const state = fromAddress();
const watchers = [];

function watch(keys, redraw) {
  watchers.push({ keys, redraw });
  redraw();
}

// If a redraw removes the control that had the focus, the box that held it takes the focus.
function apply(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== state[key]);
  const focused = document.activeElement;
  const holder = focused.parentElement?.closest("[tabindex]");
  Object.assign(state, changes);
  for (const { keys, redraw } of watchers) if (keys.some((key) => changed.includes(key))) redraw();
  if (!focused.checkVisibility()) holder?.focus({ preventScroll: true });
  return changed;
}

// Back undoes a choice, but not each letter typed or each step of a drag.
function change(changes, { minor = false } = {}) {
  const changed = apply(changes);
  if (changed.length) history[minor ? "replaceState" : "pushState"](null, "", toAddress(changed));
}

addEventListener("popstate", () => apply(fromAddress()));

function bind(select, key) {
  select?.addEventListener("change", () => change({ [key]: select.value }));
  if (select) watch([key], () => (select.value = state[key]));
}

function choose(speaker, comparing = false) {
  const second = comparing && state.speaker !== null && speaker !== state.speaker;
  change(second ? { other: speaker } : { speaker, other: null });
}

// A browser would otherwise put back what a control showed before, whatever the address says.
for (const control of $$("select, input")) control.autocomplete = "off";
