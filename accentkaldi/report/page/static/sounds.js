// One speaker's vowels and variants, beside those of the reference speakers or of a norm.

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

// `vowels` have a label, and F2 and F1 `at`, as is `usual`, and of the usual speakers' `spread`.
// `shift` is the look of the line between the two.
// Both axes run backwards from the top right corner, as in every vowel chart.
function vowelChart(vowels, name, width) {
  if (!vowels.length) return [];
  const [height, top, right] = [Math.max(Math.round(0.85 * width), 420), 40, width - 38];
  const both = (axis) =>
    vowels.flatMap(({ at, usual, spread }) => [at[axis], ...(usual ? [-1, 1] : []).map((n) => usual[axis] + n * spread[axis])]);
  const [across, down, floor] = [ticksFor(both(0), width / 60), ticksFor(both(1), 7), height - 62];
  const [x, y] = [scaleFor(across, right, 16), scaleFor(down, top, floor)];
  const text = (x, y, words, more) => svg("text", { x, y, "text-anchor": "middle", ...more }, words);
  const line = (from, to, stroke) => svg("path", { d: `M${from}L${to}`, stroke });
  const ring = ([cx, cy], [f2, f1]) =>
    svg("ellipse", { cx, cy, rx: x(0) - x(f2), ry: y(f1) - y(0), fill: USUAL, opacity: 0.12 });
  const dot = ([cx, cy], fill) => svg("circle", { cx, cy, r: fill === OWN ? 4 : 2.5, fill });
  const drawn = (point) => point && [x(point[0]), y(point[1])];
  const points = vowels.map((own) => ({ ...own, at: drawn(own.at), usual: drawn(own.usual) }));
  const compared = points.filter(({ usual }) => usual);
  const dots = [...points.map(({ at }) => at), ...compared.map(({ usual }) => usual)];
  const key = [
    svg("tspan", { fill: OWN }, `● ${name}`),
    compared.length && svg("tspan", { fill: USUAL, dx: 14 }, `• ${sounds.yardstick}`),
  ];
  const notes = compared.length
    ? ["In brackets: tokens. Ellipse: 1 s.d. of speakers.", "Line: the shift; black if clear, dotted if not tested."]
    : ["In brackets: tokens."];
  const drawing = svg(
    "svg",
    { ...sized(width, height), class: "chart", role: "img", "aria-label": "Vowel chart" },
    across.flatMap((hz) => [line([x(hz), top], [x(hz), floor], "#eceef0"), text(x(hz), top - 8, `${hz}`)]),
    down.flatMap((hz) => [line([16, y(hz)], [right, y(hz)], "#eceef0"), text(right + 20, y(hz) + 8, `${hz}`)]),
    text(width / 2, 14, "F2 across and F1 down (Hz, normalised)"),
    compared.map(({ usual, spread }) => ring(usual, spread)),
    compared.flatMap(({ at, usual, shift }) => [set(line(usual, at), shift), dot(usual, USUAL)]),
    points.map(({ at }) => dot(at, OWN)),
    placedLabels(points, dots, right),
    text(width / 2, height - 40, key),
    notes.map((note, row) => text(width / 2, height - 24 + 16 * row, note, { fill: USUAL })),
  );
  return withSaveButton(drawing, "Front is to the left, and high is at the top. ", `${name}-vowels`);
}

const vowelLabel = ({ name, ipa }) => (ipa === name ? ipa : `${ipa} ${name}`);

// By a norm, what is usual depends on the speaker's words.
const usualFor = ({ usual }, speaker) => (Array.isArray(usual) ? usual[speaker] : usual) ?? null;

function speakerVowels(speaker, width) {
  const said = sounds.vowels.filter(({ f1, f2 }) => f1.values[speaker] && f2.values[speaker]);
  const vowels = said.map((vowel) => {
    const formants = [vowel.f2, vowel.f1];
    const usual = formants.map((formant) => usualFor(formant, speaker));
    const isClear = formants.some(({ clear }) => clear.includes(speaker));
    return {
      text: `${vowelLabel(vowel)} (${vowel.tokens[speaker]})`,
      at: formants.map(({ values }) => values[speaker]),
      usual: usual.every(Boolean) && usual,
      spread: formants.map(({ sd }) => sd),
      shift: { stroke: isClear ? "black" : "#b5b5b5", "stroke-dasharray": vowel.tokens[speaker] > 1 ? 0 : "1 3" },
    };
  });
  return vowelChart(vowels, speakers[speaker].name, width);
}

function soundTable(speaker) {
  const number = (...content) => html("td", { class: "number" }, content);
  const row = (name, measure, show) => {
    const { values, tokens, clips, clear } = measure;
    if (values[speaker] == null) return null;
    const [own, usual] = [show(values[speaker]), usualFor(measure, speaker)];
    return html(
      "tr",
      {},
      html("td", {}, name, values[speaker] && clips?.[speaker] ? [" ", playButton(clips[speaker])] : []),
      number(clear.includes(speaker) ? html("b", {}, own) : own, tokens && html("small", {}, ` of ${tokens[speaker]}`)),
      sounds.yardstick && number(usual === null ? html("small", {}, "not known") : show(usual)),
    );
  };
  const rows = [
    ...sounds.variants.map((variant) => row(variant.name, variant, (share) => `${share}%`)),
    row("syllables a second", sounds.rate, (tenths) => (tenths / 10).toFixed(1)),
    row("rhythm (nPVI)", sounds.npvi, String),
  ].filter(Boolean);
  const others = sounds.yardstick?.replace(/^./, (letter) => letter.toUpperCase());
  const headers = ["Speaker", others].filter(Boolean).map((name) => html("th", { class: "number" }, name));
  const heading = html("tr", {}, html("th", {}, "Variants and timing"), headers);
  return rows.length && html("table", { class: "plain" }, heading, rows);
}

function unusualSounds(speaker) {
  const item = ([sentence, clip]) => html("li", {}, sentence, clip ? [" ", playButton(clip)] : []);
  const list = (found) => found.length && html("ul", { class: "notes" }, found.map(item));
  const unclear = list(sounds.unclear[speaker]);
  return [
    html("p", {}, sounds.verdicts[speaker]),
    list(sounds.unusual[speaker]),
    unclear && html("p", {}, "Of the differences that could be chance, these are the largest."),
    unclear,
  ];
}
