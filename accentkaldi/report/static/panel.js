// What is known of the chosen speaker.

const nameButton = (index) =>
  html(
    "button",
    { class: "name", click: (event) => choose(index, event.shiftKey) },
    speakers[index].name,
  );

const phoneWithExample = ([symbol, word]) => [
  ", ",
  html(
    "span",
    { class: "phone" },
    html("span", { class: "ipa" }, `/${symbol}/`),
    word && " ",
    html("i", {}, word),
  ),
];

function strengthLine({ strength, interval, placed }) {
  if (strength === null) return null;
  const earlier = speakers.filter((other) => !other.placed);
  const weaker = earlier.filter((other) => other.strength !== null && other.strength < strength);
  const share = Math.round((100 * weaker.length) / Math.max(earlier.length - !placed, 1));
  return html(
    "p",
    {},
    "Strength ",
    html("b", {}, short(strength)),
    interval && ` (${interval.map(short).join(" to ")})`,
    `, above ${share}% of the ${placed ? "earlier speakers" : "others"}.`,
  );
}

function describe(speaker) {
  const cells = speaker.cells.map(
    (text, column) => text && `${data.columns[column].name.replaceAll("_", " ")}:\u00a0${text}`,
  );
  const nearest = speaker.nearest.map(([other, distance]) =>
    html("li", {}, nameButton(other), html("small", {}, short(distance))),
  );
  return [
    html("h3", {}, speaker.name),
    html(
      "p",
      {},
      html("small", {}, [...cells, `cluster ${speaker.cluster}`].filter(Boolean).join(" · ")),
    ),
    strengthLine(speaker),
    speaker.flags && html("p", { class: "flags" }, "Take care: ", html("b", {}, speaker.flags), "."),
    data.hasGroups && !speaker.group && html("p", {}, "Not clearly like any of the groups."),
    speaker.group &&
      html(
        "p",
        {},
        "Likeliest group ",
        html("b", {}, speaker.group.name),
        ` (${speaker.group.probability}).`,
      ),
    speaker.phones.length &&
      html("p", {}, "Furthest phones: ", speaker.phones.flatMap(phoneWithExample).slice(1)),
    nearest.length && html("h4", {}, "Nearest speakers"),
    html("ol", { class: "nearest" }, nearest),
  ];
}

set($("#compare"), {
  change({ target }) {
    if (!target.value) return change({ other: null });
    const typed = target.value.trim().toLowerCase();
    const found =
      byName.get(target.value) ?? speakers.findIndex(({ name }) => name.toLowerCase() === typed);
    if (found < 0) return tell(`No speaker is called “${target.value}”.`);
    choose(found, true);
  },
});

watch(["speaker", "other"], () => {
  if (state.speaker === null) return;
  fill($("#panel"), describe(speakers[state.speaker]));
  $("#compare").value = speakers[state.other]?.name ?? "";
});
