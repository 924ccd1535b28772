// The colour and shape of each speaker under the chosen column, and the legend that explains them.

const SHAPES = {
  o: "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0",
  s: "M-.88-.88h1.76v1.76h-1.76z",
  "^": "M0-1.25 1.2.9h-2.4z",
  D: "M0-1.25 1.25 0 0 1.25-1.25 0z",
  v: "M0 1.25 1.2-.9h-2.4z",
};
const { colours, markers, missing, ramp } = data.style;

function levelLook(code) {
  if (code < 0) return { fill: missing, d: SHAPES.o };
  return { fill: colours[code % colours.length], d: SHAPES[markers[code % markers.length]] };
}

const placeLook = (index) => ({ fill: speakers[index].colour, d: SHAPES.o });

// A function from a speaker to the attributes of their mark.
function looksBy({ codes, numbers }) {
  if (codes) return (index) => levelLook(codes[index]);
  if (!numbers) return placeLook;
  const [low, high] = extent(numbers);
  return (index) => {
    const step = Math.round(((numbers[index] - low) / (high - low || 1)) * (ramp.length - 1));
    return { fill: numbers[index] === null ? missing : ramp[step], d: SHAPES.o };
  };
}

function valueOf(column, index) {
  const own = speakers[index].cells[data.columns.indexOf(column)];
  if (own !== undefined) return own;
  if (column.codes) return column.levels[column.codes[index]] ?? "";
  return column.numbers?.[index] == null ? "" : short(column.numbers[index]);
}

const levelOf = ({ codes, levels, rest }, index) => levels[codes[index]] ?? rest;

// The rows of a legend for these speakers, each with a look and a label, and perhaps a level.
function legendRows({ codes, levels, rest, numbers }, shown = [...speakers.keys()]) {
  if (codes) {
    const size = (code) => shown.filter((index) => codes[index] === code).length;
    return [...levels.keys(), -1].filter(size).map((code) => {
      const level = levels[code] ?? rest;
      return { level, look: levelLook(code), label: `${level} (${size(code)})` };
    });
  }
  if (!numbers?.some((value) => value !== null)) return [];
  const [low, high] = extent(numbers);
  const rows = [0, 0.25, 0.5, 0.75, 1].map((share) => ({
    look: { fill: ramp[Math.round(share * (ramp.length - 1))], d: SHAPES.s },
    label: short(low + share * (high - low)),
  }));
  return numbers.includes(null) ? [...rows, { look: levelLook(-1), label: "not given" }] : rows;
}

const legendMark = (look) =>
  svg("svg", { viewBox: "-1.3 -1.3 2.6 2.6", width: 13, height: 13 }, svg("path", look));

const legendEntry = ({ look, label }) => html("span", {}, legendMark(look), label);
