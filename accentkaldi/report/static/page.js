// The rest of the page: links to speakers, switches between panes, and the first speaker shown.

document.addEventListener("click", (event) => {
  const index = event.target.dataset?.speaker;
  if (index !== undefined) visit(Number(index), event.shiftKey);
});

for (const select of $$("[data-switch]")) {
  select.onchange = () => {
    for (const option of select.options)
      document.getElementById(option.value).hidden = !option.selected;
  };
}

// The page holds these figures, so they can be saved even when it was sent alone.
for (const image of $$("figure > img")) {
  const link = $(".downloads a", image.parentNode);
  set(link, { download: decodeURIComponent(link.pathname.split("/").pop()), href: image.src });
}

choose(
  Math.max(
    speakers.findIndex((speaker) => speaker.placed),
    0,
  ),
);
