// The speaker map, with its colouring and its legend.

const markRadius = Math.min(Math.max(70 / Math.sqrt(speakers.length), 2.6), 6.5);

function speakerPlot(element, radius) {
  const places = speakers.map((speaker) => speaker.at);
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => extent(places.map((at) => at && at[axis])));
  return new Plot(element, { places, radius, bounds: [left, bottom, right, top], margin: 0.06 });
}

// The query may begin any word of a name or of a cell, so that "male" does not find "female".
function queryTest() {
  const escaped = folded(state.query.trim()).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(`(?<!\\p{LC})${escaped}`, "iu");
  return (index) => [speakers[index].name, ...speakers[index].cells].some((t) => pattern.test(folded(t)));
}

const atLevel = (index) =>
  state.level === null || !state.column.codes || levelOf(state.column, index) === state.level;

function pickedOut() {
  const matches = queryTest();
  return (index) => matches(index) && atLevel(index);
}

function saveMap() {
  const picked = [state.level, state.query && `“${state.query}”`].filter(Boolean).join(" and ");
  const more = [...ringRows(), ...(picked ? [{ label: `pale: not ${picked}` }] : [])];
  saveSvg(withKey(map.element, state.column, undefined, more), "speaker_map");
}

function levelButton({ level, look, label }) {
  const click = () => change({ level: state.level === level ? null : level });
  return html("button", { "data-level": level, click }, legendMark(look), label);
}

const map = speakerPlot($("#map-plot"), markRadius * 1.15);
followWidth($("#map figure"), (width) => {
  if (!width) return; // a handful of speakers have no map
  map.radius = markRadius * Math.min(1.15, 0.4 + width / 900);
  map.resize(width, Math.min(Math.max(0.77 * width, 320), 600));
});
makeInteractive(map, "map", { lead: showPanel, save: saveMap });

set(
  $("#colour-by"),
  { change: (event) => change({ column: data.columns[event.target.selectedIndex], level: null }) },
  data.columns.map((column) => html("option", {}, column.name.replaceAll("_", " "))),
);

watch(["column", "level", "query"], () => map.paint(looksBy(state.column), pickedOut()));
watch(["column"], () => {
  $("#colour-by").selectedIndex = data.columns.indexOf(state.column);
  const entry = state.column.codes ? levelButton : legendEntry;
  fill($("#map .legend"), legendRows(state.column).map(entry));
});
watch(["column", "level"], () => {
  for (const button of $$("#map [data-level]"))
    button.setAttribute("aria-pressed", button.dataset.level === state.level);
});
