// The chosen speaker's vowels and variants, beside the reference speakers' means.

const sounds = JSON.parse($("#sound-data").textContent);
const CHART = { width: 560, height: 420, margin: 48, own: "#d55e00", usual: "#777777" };

// Both axes run backwards from the top right corner, as in every vowel chart.
function vowelAxis(values, from, to, step) {
  const [least, most] = extent(values);
  const [low, high] = [Math.floor(least / step - 0.3), Math.ceil(most / step + 0.3)];
  const ticks = Array.from({ length: high - low + 1 }, (_, n) => (low + n) * step);
  return { ticks, at: (hz) => from + ((hz / step - low) / (high - low)) * (to - from) };
}

function vowelChart(speaker) {
  const said = sounds.vowels.filter(({ f1 }) => f1.values[speaker] !== null);
  if (!said.length) return html("p", { class: "absent" }, "This speaker's vowels are not here.");
  const { width, height, margin, own, usual } = CHART;
  const both = (name) => said.flatMap((vowel) => [vowel[name].usual, vowel[name].values[speaker]]);
  const x = vowelAxis(both("f2"), width - margin, 20, 200);
  const y = vowelAxis(both("f1"), margin, height - 10, 100);
  const text = (x, y, words, more) => svg("text", { x, y, "text-anchor": "middle", ...more }, words);
  const line = (x1, y1, x2, y2, stroke) => svg("line", { x1, y1, x2, y2, stroke });
  const grid = [
    ...x.ticks.map((hz) => line(x.at(hz), margin, x.at(hz), height - 10, "#eceef0")),
    ...y.ticks.map((hz) => line(20, y.at(hz), width - margin, y.at(hz), "#eceef0")),
    ...x.ticks.map((hz) => text(x.at(hz), margin - 8, `${hz}`)),
    ...y.ticks.map((hz) => text(width - margin + 20, y.at(hz) + 4, `${hz}`)),
    text(width / 2, 16, "F2 across and F1 down (Hz, normalised)"),
  ];
  const marks = said.flatMap(({ name, ipa, f1, f2 }) => {
    const [cx, cy] = [x.at(f2.values[speaker]), y.at(f1.values[speaker])];
    const known = f1.usual !== null;
    return [
      known && line(x.at(f2.usual), y.at(f1.usual), cx, cy, "#bbbbbb"),
      known && svg("circle", { cx: x.at(f2.usual), cy: y.at(f1.usual), r: 2.5, fill: usual }),
      svg("circle", { cx, cy, r: 4, fill: own }),
      text(cx, cy - 8, ipa === name ? ipa : `${ipa} ${name}`, HALO),
    ];
  });
  const look = { viewBox: `0 0 ${width} ${height}`, "font-family": FONT, "font-size": 12 };
  const drawing = svg("svg", { ...look, role: "img", "aria-label": "Vowel chart" }, grid, marks);
  const save = () => saveSvg(drawing, `${speakers[speaker].name}-vowels`);
  const key = sounds.clear ? "Orange is the speaker, and grey the reference speakers. " : "";
  const caption = html("p", {}, html("small", {}, key), html("button", { click: save }, "Save"));
  return [drawing, caption];
}

function soundTable(speaker) {
  const row = (name, { usual, values }, show) =>
    values[speaker] !== null &&
    html(
      "tr",
      {},
      html("td", {}, name),
      [values[speaker], usual].map((v) => html("td", { class: "number" }, v !== null && show(v))),
    );
  const headers = ["Speaker", "Reference"].map((name) => html("th", { class: "number" }, name));
  return html(
    "table",
    {},
    html("tr", {}, html("th", {}, "Measure"), headers),
    sounds.variants.map((variant) => row(variant.name, variant, (share) => `${share}%`)),
    row("syllables a second", sounds.rate, (tenths) => (tenths / 10).toFixed(1)),
    row("nPVI", sounds.npvi, String),
  );
}

function clearDifferences(speaker) {
  if (!sounds.clear || sounds.npvi.values[speaker] === null) return null;
  const found = sounds.clear[speaker];
  if (!found.length) return html("p", {}, "Nothing lies clearly outside the reference speakers' range.");
  const items = found.map((sentence) => html("li", {}, sentence));
  return [html("p", {}, "Clearly outside the reference speakers' range:"), html("ul", {}, items)];
}

if (sounds) {
  const options = speakers.map(({ name }, value) => html("option", { value }, name));
  set($("#sounds-speaker"), { change: ({ target }) => choose(Number(target.value)) }, options);
  watch(["speaker"], () => {
    if (state.speaker === null) return;
    $("#sounds-speaker").value = state.speaker;
    fill($("#speaker-vowels"), vowelChart(state.speaker));
    fill($("#speaker-sounds"), clearDifferences(state.speaker), soundTable(state.speaker));
  });
}
