// What the mouse, the trackpad and the buttons do to a plot.

const LEAST_DRAG = 4;

function pointOf(plot, event) {
  const toDrawing = plot.element.getScreenCTM().inverse();
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toDrawing);
  return [x, y];
}

function speakerAt(plot, [x, y]) {
  let [found, least] = [null, REACH];
  for (const index of plot.bright) {
    const distance = Math.hypot(plot.screen[index][0] - x, plot.screen[index][1] - y);
    if (distance < least) [found, least] = [index, distance];
  }
  return found;
}

function showTooltip(index, event) {
  const tooltip = $("#tooltip");
  tooltip.hidden = index === null;
  if (index === null) return;
  const value = valueOf(state.column, index);
  fill(tooltip, speakers[index].name, value && ` · ${value}`);
  Object.assign(tooltip.style, { left: `${event.clientX + 12}px`, top: `${event.clientY - 30}px` });
}

function makeInteractive(plot, { pick, save }) {
  const { element } = plot;
  let press = null;
  plot.interactive = true;
  set(element, {
    pointerdown(event) {
      press = { at: pointOf(plot, event), dragged: false };
      element.setPointerCapture(event.pointerId);
    },
    pointermove(event) {
      const at = pointOf(plot, event);
      const under = press ? null : speakerAt(plot, at);
      showTooltip(under, event);
      element.style.cursor = under === null ? "grab" : "pointer";
      if (!press) return;
      const step = [at[0] - press.at[0], at[1] - press.at[1]];
      if (!press.dragged && Math.hypot(...step) < LEAST_DRAG) return;
      press = { at, dragged: true };
      plot.move(...step);
    },
    pointerup(event) {
      const under = press && !press.dragged ? speakerAt(plot, pointOf(plot, event)) : null;
      press = null;
      if (under !== null) pick(under, event.shiftKey);
    },
    pointercancel: () => (press = null),
    pointerleave: () => showTooltip(null),
    dblclick: (event) => plot.zoom(2, pointOf(plot, event)),
    // A plain scroll belongs to the page. Browsers report a pinch as a scroll with Ctrl held.
    wheel(event) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      plot.zoom(Math.exp(-Math.max(-40, Math.min(event.deltaY, 40)) / 100), pointOf(plot, event));
    },
  });
  // The buttons zoom on the chosen speaker if they are in view, and else on the middle.
  const chosenPoint = () => [plot.screen[state.speaker]].find((at) => at && plot.isInView(at));
  const figure = element.closest("figure");
  $("[data-zoom=in]", figure).onclick = () => plot.zoom(1.6, chosenPoint());
  $("[data-zoom=out]", figure).onclick = () => plot.zoom(1 / 1.6, chosenPoint());
  $("[data-zoom=reset]", figure).onclick = () => plot.reset();
  $("[data-save]", figure).onclick = save;
  watch(["speaker", "other"], () => plot.reveal(state.speaker));
}

function visit(index, comparing) {
  choose(index, comparing);
  $("#map").scrollIntoView();
}
