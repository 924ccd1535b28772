// The run's numbers, from data.py. Speakers and parts are referred to by position.
// A part is a word of the passage, or a phone where speakers read different texts.

const data = JSON.parse($("#data").textContent);
const { speakers, parts } = data;
const byName = new Map(speakers.map((speaker, index) => [speaker.name, index]));
const groupColumn = data.columns[data.groupColumn];
const groupOf = (index) => groupColumn && (speakers[index].cells[data.groupColumn] || "no group");

// Without case or accents, so that "jose" is José.
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// The speaker with this name, however it was typed; or -1.
function speakerCalled(typed) {
  const plain = folded(typed.trim());
  return byName.get(typed.trim()) ?? speakers.findIndex(({ name }) => folded(name) === plain);
}

function unpack({ type, bytes }) {
  const types = { int8: Int8Array, uint8: Uint8Array, uint16: Uint16Array, uint32: Uint32Array };
  const text = atob(bytes);
  const raw = new Uint8Array(text.length);
  for (let i = 0; i < raw.length; i++) raw[i] = text.charCodeAt(i);
  return new types[type](raw.buffer);
}

const deviations = unpack(parts.deviation);
const sketches = unpack(parts.sketch);
const cell = (speaker, part) => speaker * parts.labels.length + part;

// From the reference speakers, where 1 is usual for one of them. Null if it was not found.
function deviation(speaker, part) {
  return deviations[cell(speaker, part)] * parts.deviationStep || null;
}

// Between two speakers, where 1 is usual for a pair. A sketch holds a few coordinates, and then
// the length of all that they leave out, which is taken to be at right angles to the other's.
function difference(a, b, part) {
  if (!deviation(a, part) || !deviation(b, part)) return null;
  const width = parts.sketchWidth;
  const [p, q] = [a, b].map((speaker) => sketches.subarray(cell(speaker, part) * width));
  let squares = p[width - 1] ** 2 + q[width - 1] ** 2;
  for (let k = 0; k < width - 1; k++) squares += (p[k] - q[k]) ** 2;
  return parts.sketchStep[part] * Math.sqrt(squares);
}

const distanceSteps = unpack(data.distances.steps);

// The distance that is behind the map, or null if it is unknown or the page does not hold it.
function distance(a, b) {
  const listed = speakers[a].nearest.find(([name]) => name === speakers[b].name);
  if (listed) return listed[1];
  const { firstRow, step } = data.distances;
  const [row, column] = [Math.max(a, b), Math.min(a, b)];
  const steps = distanceSteps[(row * (row - 1) - firstRow * (firstRow - 1)) / 2 + column];
  return row >= firstRow && steps ? (steps - 1) * step : null;
}
