// Finding speakers. Typing picks out all who match, and Enter chooses one.

// A group that is picked out hides nobody from the search.
const matching = () => [...speakers.keys()].filter(queryTest());

function matchCount(found) {
  const picked = state.level !== null && state.column.codes;
  const within = picked ? `, ${found.filter(atLevel).length} of them in ${state.level}` : "";
  return `${found.length} of ${speakers.length} match${within}`;
}

const NOBODY = data.isSample ? "Nobody in this page's sample" : "Nobody";

// Enter, or a pick from the list of names. Leaving the box does nothing: a redraw would move
// whatever was being clicked.
function onEntry(input, act) {
  const isPick = ({ inputType }) => !inputType || inputType === "insertReplacementText";
  set(input, {
    keydown: (event) => event.key === "Enter" && act(input.value),
    input: (event) => isPick(event) && byName.has(input.value) && act(input.value),
  });
}

set(
  $("#names"),
  {},
  speakers.map(({ name }) => html("option", { value: name })),
);

function chooseTyped(typed, input) {
  if (!typed.trim()) return;
  const [named, found] = [speakerCalled(typed), matching()];
  const only = [found, found.filter(atLevel)].find((some) => some.length === 1)?.[0];
  const speaker = named >= 0 ? named : only;
  if (speaker === undefined)
    return tell(found.length ? `${matchCount(found)}. Type more of a name.` : `${NOBODY} matches “${typed}”.`);
  if (input.id === "search") {
    change({ query: "", speaker, other: null });
    return showPanel();
  }
  change({ cluster: isInPart(speaker) ? state.cluster : "", query: "", speaker, other: null });
}

// The map and the tree each have a box, and they hold the same text.
for (const input of $$(".search")) {
  set(input, { input: () => change({ query: input.value }, { minor: true }) });
  onEntry(input, (typed) => chooseTyped(typed, input));
}

// The comparison follows every key, so that the box never stands over someone else's.
function typedOther() {
  const named = speakerCalled($("#compare").value);
  return named < 0 || named === state.speaker ? null : named;
}

set($("#compare"), { input: () => change({ other: typedOther() }) });
onEntry($("#compare"), (typed) => {
  if (typed.trim() && speakerCalled(typed) < 0) tell(`${NOBODY} is called “${typed}”.`);
});

watch(["query", "column", "level"], () => {
  for (const input of $$(".search")) if (input.value !== state.query) input.value = state.query;
  fill($("#matches"), state.query.trim() && matchCount(matching()));
});
watch(["speaker"], () => {
  $("#compare-with").hidden = state.speaker === null;
  $("#compare").value = "";
});
watch(["speaker", "other"], () => {
  if (typedOther() !== state.other) $("#compare").value = speakers[state.other]?.name ?? "";
});
