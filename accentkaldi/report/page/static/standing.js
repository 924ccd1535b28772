// One speaker's strength and its interval, over the strengths of each group.

const STRIP = { row: 26, top: 24, bottom: 56, right: 12 };
const OWN = "#d55e00";

// Round numbers that span the values.
function ticksFor(values, most) {
  const [low, high] = extent(values);
  const unit = 10 ** Math.floor(Math.log10((high - low || 1) / most));
  const step = unit * [1, 2, 5, 10].find((times) => (high - low) / (times * unit) <= most);
  const [first, last] = [Math.floor(low / step - 0.2), Math.ceil(high / step + 0.2)];
  return Array.from({ length: last - first + 1 }, (_, n) => +((first + n) * step).toPrecision(6));
}

const scaleFor = (ticks, from, to) => (value) =>
  from + ((value - ticks[0]) / (ticks.at(-1) - ticks[0])) * (to - from);

function standingChart(index, width) {
  const { name, strength, interval } = speakers[index];
  const rows = data.strengths;
  if (strength === null || !rows.length || speakers.length < 2) return [];
  const labels = rows.map(([group, values]) => `${group.slice(0, 18)} (${values.length})`);
  const left = 10 + 6.5 * Math.max(...labels.map((label) => label.length));
  const [low, high] = interval ?? [strength, strength];
  const ticks = ticksFor([low, high, ...rows.flatMap(([, values]) => values)], width / 110);
  const x = scaleFor(ticks, left + 8, width - STRIP.right);
  const floor = STRIP.top + STRIP.row * rows.length;
  const middle = (x, y, words, more) => svg("text", { x, y, "text-anchor": "middle", ...more }, words);
  const strip = ([, values], row) => {
    const y = STRIP.top + STRIP.row * (row + 0.5);
    const dots = values.map((value, n) => `M${x(value).toFixed(1)} ${y - 7 + ((n * 8.65) % 14)}h0`);
    const look = { stroke: "#555", "stroke-width": 4, "stroke-linecap": "round", opacity: 0.55 };
    const label = svg("text", { x: left, y: y + 4, "text-anchor": "end" }, labels[row]);
    return [svg("path", { d: dots.join(""), ...look }), label];
  };
  const band = { y: STRIP.top - 4, height: floor - STRIP.top + 4, fill: OWN };
  const anchor = x(strength) > width * 0.7 ? "end" : "middle";
  const drawing = svg(
    "svg",
    { ...sized(width, floor + STRIP.bottom), class: "chart", role: "img", "aria-label": "Strength" },
    svg("rect", { x: x(low), width: x(high) - x(low), opacity: 0.2, ...band }),
    rows.flatMap(strip),
    svg("rect", { x: x(strength) - 1, width: 2, ...band }),
    middle(x(strength), 14, name, { fill: OWN, "font-weight": "bold", "text-anchor": anchor }),
    svg("path", { d: `M${x(ticks[0])} ${floor}H${x(ticks.at(-1))}`, stroke: "#5d666e" }),
    ticks.map((tick) => middle(x(tick), floor + 15, `${tick}`)),
    middle((left + width) / 2, floor + 32, "accent strength"),
    middle(width / 2, floor + 50, "Dot: a speaker. Band: this one's 95% interval.", { fill: "#5d666e" }),
  );
  return withSaveButton(drawing, "", `${name}-strength`);
}

function withSaveButton(drawing, caption, name) {
  const button = html("button", { class: "button", click: () => saveSvg(drawing, name) }, "Save");
  return [drawing, html("p", {}, html("small", {}, caption, button))];
}
