// Finding speakers. Typing picks out all who match, and Enter chooses one.

const matching = () => [...speakers.keys()].filter(pickedOut());
const matchCount = (found) => `${found.length} of ${[...speakers.keys()].filter(atLevel).length} match`;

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

set($("#search"), { input: ({ target }) => change({ query: target.value }, { minor: true }) });

onEntry($("#search"), (typed) => {
  if (!typed.trim()) return;
  const [named, found] = [speakerCalled(typed), matching()];
  if (named >= 0 || found.length === 1) {
    change({ query: "", speaker: named >= 0 ? named : found[0], other: null });
    return showPanel();
  }
  tell(found.length ? `${matchCount(found)}. Type more of a name.` : `Nobody matches “${typed}”.`);
});

onEntry($("#compare"), (typed) => {
  if (!typed.trim()) return change({ other: null });
  const named = speakerCalled(typed);
  return named < 0 ? tell(`No speaker is called “${typed}”.`) : choose(named, true);
});
set($("#compare"), { input: ({ target }) => target.value || change({ other: null }) });

watch(["query", "column", "level"], () => {
  if ($("#search").value !== state.query) $("#search").value = state.query;
  fill($("#matches"), state.query.trim() && matchCount(matching()));
});
watch(["speaker", "other"], () => {
  $("#compare-with").hidden = state.speaker === null;
  $("#compare").value = speakers[state.other]?.name ?? "";
});
