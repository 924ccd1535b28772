// Saving a drawing as a figure that stands alone: with a size, a white ground and its own key.

const KEY_ROW = 18;
const RING = { d: SHAPES.o, fill: "none", stroke: "black" };

function saveSvg(drawing, name) {
  const copy = drawing.cloneNode(true);
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill: "white" }));
  const text = new XMLSerializer().serializeToString(copy);
  const href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  html("a", { href, download: `${name}.svg` }).click();
}

// The key to colours that stand for a place on the speaker map is that map, made small.
function placeKey() {
  const key = speakerPlot(svg("svg"), markRadius * 0.6);
  key.resize(200, 170);
  key.paint(placeLook);
  return key.element;
}

// `column` coloured the `shown` speakers in the drawing. `more` are other rows for the key.
function withKey(drawing, column, shown, more = []) {
  const { width, height } = drawing.viewBox.baseVal;
  const inset = !column.codes && !column.numbers && set(placeKey(), { x: width + 10, y: 30 });
  const rows = [...legendRows(column, shown), ...more];
  const top = inset ? 215 : 40;
  const entries = rows.map(({ look, label }, row) =>
    svg(
      "g",
      { transform: `translate(${width + 20} ${top + KEY_ROW * row})` },
      look && svg("path", { ...look, transform: "scale(5)" }),
      svg("text", { x: 11, y: 4 }, label),
    ),
  );
  const longest = Math.max(28, column.name.length, ...rows.map(({ label }) => label.length));
  return svg(
    "svg",
    sized(width + 40 + 7 * longest, Math.max(height, top + KEY_ROW * rows.length)),
    drawing.cloneNode(true),
    svg("text", { x: width + 14, y: 22, "font-weight": "bold" }, column.name),
    inset,
    entries,
  );
}

// The rows of a key that explain a plot's rings.
function ringRows() {
  const ring = (label, weight) => ({ label, look: { ...RING, "stroke-width": weight / 5 } });
  const isChosen = state.speaker !== null;
  return [isChosen && ring("chosen", 2.5), data.isPlacing && ring("new", 1.2)].filter(Boolean);
}
