// One speaker's strength and commonest variants, session by session.

const PANEL = { width: 340, height: 200, top: 28, bottom: 30, left: 40, right: 16 };
const PERCENTS = [0, 25, 50, 75, 100];

const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

// Each of the `series` is a value and the two ends of its interval, or null.
function progressPanel({ sessions, flags }, { title, series, ticks }, width) {
  const [right, floor] = [width - PANEL.right, PANEL.height - PANEL.bottom];
  const step = (right - PANEL.left) / sessions.length;
  const x = (session) => PANEL.left + step * (session + 0.5);
  const y = scaleFor(ticks, floor, PANEL.top);
  const known = [...series.keys()].filter((session) => series[session]);
  const names = sessions.map((name) => clipped(name, 14));
  const every = Math.ceil((7 * Math.max(...names.map((name) => name.length)) + 6) / step);
  const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
  const mark = (session) => {
    const [value, low, high] = series[session].map(y);
    const fill = flags[session] ? "white" : OWN;
    return [
      svg("path", { d: `M${x(session)} ${low}V${high}`, stroke: OWN, "stroke-width": 1.5 }),
      svg("circle", { cx: x(session), cy: value, r: 3.5, fill, stroke: OWN, "stroke-width": 1.5 }),
    ];
  };
  const line = known.map((session) => `${x(session)},${y(series[session][0])}`).join(" ");
  return [
    svg("text", { x: 0, y: 14, "font-weight": "bold" }, clipped(title, Math.floor(width / 6.8))),
    ...ticks.flatMap((tick) => [
      svg("path", { d: `M${PANEL.left} ${y(tick)}H${right}`, stroke: "#eceef0" }),
      label(PANEL.left - 6, y(tick) + 4, "end", `${tick}`),
    ]),
    ...names.map((name, session) => session % every === 0 && label(x(session), floor + 16, "middle", name)),
    svg("polyline", { points: line, fill: "none", stroke: "#999999" }),
    ...known.flatMap(mark),
  ];
}

function progressChart(person, width) {
  const strengths = person.strength.flat();
  const panels = [
    strengths.some(Boolean) && { title: "accent strength", series: person.strength, ticks: ticksFor(strengths, 4) },
    ...person.variants.map(([name, series]) => ({ title: `${name} (%)`, series, ticks: PERCENTS })),
  ].filter(Boolean);
  if (!panels.length) return [];
  const columns = Math.max(Math.floor(width / PANEL.width), 1);
  const [each, height] = [Math.floor(width / columns), PANEL.height * Math.ceil(panels.length / columns)];
  const placed = (panel, n) => {
    const corner = [each * (n % columns), PANEL.height * Math.floor(n / columns)];
    return svg("g", { transform: `translate(${corner})` }, progressPanel(person, panel, each));
  };
  const key = `Upright line: 95% interval.${person.flags.some(Boolean) ? " Hollow: flagged." : ""}`;
  const drawing = svg(
    "svg",
    { ...sized(width, height + 20), class: "chart", role: "img", "aria-label": "Progress over sessions" },
    panels.map(placed),
    svg("text", { x: 0, y: height + 12, fill: "#5d666e" }, key),
  );
  return withSaveButton(drawing, "", `${person.name}-progress`);
}

function sessionTable({ sessions, seconds, flags, strength }) {
  const cell = (tag, text, isNumber) => html(tag, isNumber ? { class: "number" } : {}, text);
  const row = (tag, texts) => html("tr", {}, texts.map((text, n) => cell(tag, text, n === 1 || n === 2)));
  const written = ([value, low, high]) => `${value.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)})`;
  return html(
    "table",
    {},
    row("th", ["Session", "Seconds", "Strength (95% interval)", "Flags"]),
    sessions.map((name, n) => row("td", [name, `${seconds[n]}`, strength[n] && written(strength[n]), flags[n]])),
  );
}

if ($("#progress")) {
  const menu = $("#progress-speaker");
  const draw = () => {
    const person = data.progress[menu.selectedIndex];
    const chart = progressChart(person, $("#progress").clientWidth);
    const table = html("div", { class: "wide tall" }, sessionTable(person));
    fill($("#progress-chart"), html("p", {}, person.verdict), chart, table);
  };
  set(menu, { change: draw }, data.progress.map(({ name }) => html("option", {}, name)));
  followWidth($("#progress"), draw);
  watch(["speaker"], () => {
    const chosen = data.progress.findIndex(({ name }) => name === speakers[state.speaker]?.name);
    if (chosen < 0) return;
    menu.selectedIndex = chosen;
    draw();
  });
}
