// One speaker's vowels and variants, beside the reference speakers' means.

const { sounds } = data;
const USUAL = "#777777";
const AROUND = [[0, -1], [1, 0], [-1, 0], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]];

// Each label goes to the nearest place where it hides least, on a line if that is not close.
function placedLabels(wanted, dots, width) {
  const taken = dots.map(([x, y]) => ({ x, y, halfWidth: 4, halfHeight: 4 }));
  const overlap = (a, b) =>
    Math.max(a.halfWidth + b.halfWidth - Math.abs(a.x - b.x), 0) *
    Math.max(a.halfHeight + b.halfHeight - Math.abs(a.y - b.y), 0);
  return wanted.flatMap(({ text, at: [x, y] }) => {
    const [halfWidth, halfHeight] = [3.6 * text.length + 1, 6.5];
    const boxes = [5, 16, 30].flatMap((gap) =>
      AROUND.map(([across, down]) => ({
        ...{ halfWidth, halfHeight, edge: gap > 5 && [x + across * gap, y + down * gap] },
        ...{ x: x + across * (halfWidth + gap), y: y + down * (halfHeight + gap) },
      })),
    );
    const isOutside = (box) => box.x < halfWidth || box.x + halfWidth > width;
    const costs = boxes.map((box) => taken.reduce((sum, t) => sum + overlap(box, t), 1e4 * isOutside(box)));
    const box = boxes[costs.indexOf(Math.min(...costs))];
    taken.push(box);
    return [
      box.edge && svg("path", { d: `M${x} ${y}L${box.edge}`, stroke: OWN, "stroke-width": 0.6 }),
      svg("text", { x: box.x, y: box.y + 4, "text-anchor": "middle", "font-size": 11, ...HALO }, text),
    ];
  });
}

// `vowels` have a label, and F2 and F1 `at` and in the `usual` speakers; `isShift` joins the two.
// Both axes run backwards from the top right corner, as in every vowel chart.
function vowelChart(vowels, [name, others], shiftKey, width) {
  if (!vowels.length) return [];
  const [height, top, right] = [Math.max(Math.round(0.8 * width), 400), 40, width - 38];
  const both = (axis) => vowels.flatMap(({ at, usual }) => [at[axis], usual ? usual[axis] : null]);
  const [across, down, floor] = [ticksFor(both(0), width / 60), ticksFor(both(1), 7), height - 46];
  const [x, y] = [scaleFor(across, right, 16), scaleFor(down, top, floor)];
  const text = (x, y, words, more) => svg("text", { x, y, "text-anchor": "middle", ...more }, words);
  const line = (from, to, stroke) => svg("path", { d: `M${from}L${to}`, stroke });
  const dot = ([cx, cy], fill) => svg("circle", { cx, cy, r: fill === OWN ? 4 : 2.5, fill });
  const drawn = (point) => point && [x(point[0]), y(point[1])];
  const points = vowels.map((own) => ({ ...own, at: drawn(own.at), usual: drawn(own.usual) }));
  const compared = points.filter(({ usual }) => usual);
  const dots = [...points.map(({ at }) => at), ...compared.map(({ usual }) => usual)];
  const key = [
    svg("tspan", { fill: OWN }, `● ${name}`),
    compared.length && svg("tspan", { fill: USUAL, dx: 14 }, `• ${others}`),
  ];
  const drawing = svg(
    "svg",
    { ...sized(width, height), class: "chart", role: "img", "aria-label": "Vowel chart" },
    across.flatMap((hz) => [line([x(hz), top], [x(hz), floor], "#eceef0"), text(x(hz), top - 8, `${hz}`)]),
    down.flatMap((hz) => [line([16, y(hz)], [right, y(hz)], "#eceef0"), text(right + 20, y(hz) + 8, `${hz}`)]),
    text(width / 2, 14, "F2 across and F1 down (Hz, normalised)"),
    compared.flatMap(({ at, usual, isShift }) => [isShift && line(usual, at, "#999999"), dot(usual, USUAL)]),
    points.map(({ at }) => dot(at, OWN)),
    placedLabels(points, dots, right),
    text(width / 2, height - 24, key),
    text(width / 2, height - 8, shiftKey, { fill: USUAL }),
  );
  return withSaveButton(drawing, "Front is to the left, and high is at the top. ", `${name}-vowels`);
}

const vowelLabel = ({ name, ipa }) => (ipa === name ? ipa : `${ipa} ${name}`);

function speakerVowels(speaker, width) {
  const said = sounds.vowels.filter(({ f1, f2 }) => f1.values[speaker] && f2.values[speaker]);
  const vowels = said.map((vowel) => ({
    text: `${vowelLabel(vowel)} (${vowel.tokens[speaker]})`,
    at: [vowel.f2.values[speaker], vowel.f1.values[speaker]],
    usual: vowel.f1.usual && vowel.f2.usual && [vowel.f2.usual, vowel.f1.usual],
    isShift: vowel.tokens[speaker] > 1,
  }));
  const key = `In brackets: tokens.${sounds.hasNorms ? " Line: the shift, from two or more." : ""}`;
  return vowelChart(vowels, [speakers[speaker].name, data.yardstick], key, width);
}

function soundTable(speaker) {
  const number = (...content) => html("td", { class: "number" }, content);
  const row = (name, { usual, values, tokens, clips }, show) =>
    values[speaker] != null &&
    html(
      "tr",
      {},
      html("td", {}, name, values[speaker] && clips?.[speaker] ? [" ", playButton(clips[speaker])] : []),
      number(show(values[speaker]), tokens && html("small", {}, ` of ${tokens[speaker]}`)),
      sounds.hasNorms && number(usual !== null && show(usual)),
    );
  const rows = [
    ...sounds.variants.map((variant) => row(variant.name, variant, (share) => `${share}%`)),
    row("syllables a second", sounds.rate, (tenths) => (tenths / 10).toFixed(1)),
    row("rhythm (nPVI)", sounds.npvi, String),
  ].filter(Boolean);
  const others = data.yardstick[0].toUpperCase() + data.yardstick.slice(1);
  const headers = ["Speaker", ...(sounds.hasNorms ? [others] : [])].map((name) => html("th", { class: "number" }, name));
  const heading = html("tr", {}, html("th", {}, "Variants and timing"), headers);
  return rows.length && html("table", { class: "plain" }, heading, rows);
}

function unusualSounds(speaker) {
  const found = sounds.unusual[speaker];
  const item = ([sentence, clip]) => html("li", {}, sentence, clip ? [" ", playButton(clip)] : []);
  return [html("p", {}, sounds.verdicts[speaker]), found.length && html("ul", { class: "notes" }, found.map(item))];
}
