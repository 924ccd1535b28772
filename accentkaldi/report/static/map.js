// The speaker map, with its colouring and its search.

const markRadius = Math.min(Math.max(70 / Math.sqrt(speakers.length), 2.6), 6.5);

function speakerPlot(element, size, radius) {
  const places = speakers.map((speaker) => speaker.at);
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => extent(places.map((at) => at[axis])));
  return new Plot(element, {
    size,
    places,
    radius,
    bounds: [left, bottom, right, top],
    margin: 0.06 * size[1],
  });
}

const map = speakerPlot($("#map-plot"), [700, 540], markRadius * 1.15);
makeInteractive(map, { pick: choose, save: () => saveSvg(withLegend(map.element), "speaker_map") });

set(
  $("#colour-by"),
  { change: (event) => change({ column: data.columns[event.target.selectedIndex], level: null }) },
  data.columns.map((column) => html("option", {}, column.name.replaceAll("_", " "))),
).selectedIndex = data.firstColumn;

set(
  $("#names"),
  {},
  speakers.map(({ name }) => html("option", { value: name })),
);

// Typing picks out every speaker whose name or row matches. Enter chooses one.
set($("#search"), {
  input: (event) => change({ query: event.target.value.trim().toLowerCase() }),
  change({ target }) {
    const matches = [...speakers.keys()].filter(matchesQuery);
    const found =
      byName.get(target.value) ?? (state.query && matches.length === 1 ? matches[0] : null);
    if (found === null) return matches.length || tell(`No speaker matches “${target.value}”.`);
    target.value = "";
    change({ query: "", speaker: found, other: null });
  },
});

watch(["column", "level", "query"], () => map.paint(looksBy(state.column), isPickedOut));
watch(["column", "level"], () =>
  fill($("#map .legend"), legendRows(state.column).map(legendEntry)),
);
