// What the reader has chosen. Every view redraws from this.

const state = {
  speaker: null,
  other: null, // the speaker being compared with
  column: data.columns[data.firstColumn],
  level: null, // the one value of that column to pick out
  query: "",
};
const watchers = [];

function watch(keys, redraw) {
  watchers.push({ keys, redraw });
  redraw();
}

function change(changes) {
  Object.assign(state, changes);
  for (const { keys, redraw } of watchers) if (keys.some((key) => key in changes)) redraw();
}

function choose(speaker, comparing = false) {
  const second = comparing && state.speaker !== null && speaker !== state.speaker;
  change(second ? { other: speaker } : { speaker, other: null });
}

function matchesQuery(index) {
  const { name, cells } = speakers[index];
  return [name, ...cells].some((text) => text.toLowerCase().includes(state.query));
}

const isPickedOut = (index) =>
  matchesQuery(index) && (state.level === null || state.column.codes[index] === state.level);
