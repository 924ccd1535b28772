// The passage, with each word shaded: against the reference, or between two speakers.

const DARKEST_DIFFERENCE = 1.5;
const MOST_DIFFERENT = 5;
const shade = (share) => `rgb(230 125 0 / ${0.85 * Math.min(Math.max(share, 0), 1)})`;

function shadedParts(values, darkest, readers) {
  const words = values.map((value, part) => {
    const look = { class: parts.kind === "word" ? "word" : "word ipa" };
    if (value === null)
      return html("button", { ...look, disabled: "", title: "not spoken" }, parts.labels[part]);
    const style = `background: ${shade((value - 1) / (darkest - 1))}`;
    const click = (event) => play(readers, part, event.target);
    return html("button", { ...look, style, title: value.toFixed(2), click }, parts.labels[part]);
  });
  return html(
    "div",
    { class: "words" },
    words.flatMap((word) => [word, " "]),
  );
}

function shadeKey(darkest) {
  const ramp = html("span", {
    class: "ramp",
    style: `background: linear-gradient(90deg, white, ${shade(1)})`,
  });
  return html("p", {}, html("small", {}, "usual", ramp, `${darkest} times as far`));
}

function againstReference(speaker) {
  return [
    html("h4", {}, `Distance from the ${data.hasReference ? "reference" : "other"} speakers`),
    shadedParts(
      parts.labels.map((_, part) => deviation(speaker, part)),
      parts.darkest,
      [speaker],
    ),
    shadeKey(parts.darkest),
    html("p", {}, html("small", {}, `Click a ${parts.kind} to hear it.`)),
  ];
}

function betweenSpeakers(a, b) {
  const values = parts.labels.map((_, part) => difference(a, b, part));
  const shared = [...values.keys()].filter((part) => values[part] !== null);
  if (!shared.length) return html("p", {}, `They have no ${parts.kind} in common.`);
  const mean = shared.reduce((sum, part) => sum + values[part], 0) / shared.length;
  const playButton = (speaker, part) =>
    html(
      "button",
      { class: "play", click: (event) => play([speaker], part, event.target) },
      `▶ ${speakers[speaker].name}`,
    );
  const rows = shared
    .sort((p, q) => values[q] - values[p])
    .slice(0, MOST_DIFFERENT)
    .map((part) =>
      html(
        "tr",
        {},
        html("td", {}, parts.labels[part], " ", html("small", {}, values[part].toFixed(1))),
        [a, b].map((speaker) => html("td", {}, playButton(speaker, part))),
      ),
    );
  return [
    html("h4", {}, `${speakers[a].name} against ${speakers[b].name}`),
    html(
      "p",
      {},
      `Their ${parts.kind}s are about ${mean.toFixed(1)} times as far apart as a typical pair's.`,
    ),
    shadedParts(values, DARKEST_DIFFERENCE, [a, b]),
    shadeKey(DARKEST_DIFFERENCE),
    html("table", { class: "differences" }, rows),
  ];
}

watch(["speaker", "other"], () => {
  const { speaker, other } = state;
  if (speaker === null) return;
  fill($("#passage"), other === null ? againstReference(speaker) : betweenSpeakers(speaker, other));
});
