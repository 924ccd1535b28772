// The geographic map, with a small speaker map as the key to its colours.

if ($("#geography-plot")) {
  const { size, land, places, marks } = data.geography;
  const coast = { stroke: "#b5b2a8", "stroke-width": 0.6, "vector-effect": "non-scaling-stroke" };
  const ground = svg("path", { d: land, fill: "#eeece6", ...coast });
  const plot = new Plot($("#geography-plot"), { places, bounds: [0, 0, ...size], radius: 1, ground });
  followWidth(plot.element.parentElement, (width) => {
    plot.radius = width / marks / 2;
    plot.resize(width, (width * size[1]) / size[0]);
  });
  const byPlace = data.columns.at(-1);
  const save = () => saveSvg(withKey(plot.element, byPlace, undefined, ringRows()), "geography");
  makeInteractive(plot, "geography", { lead: goToSpeaker, save });
  plot.paint(placeLook);
  $("#geography-key").append(placeKey());
}
