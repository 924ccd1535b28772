// The geographic map, with a small speaker map as the key to its colours.

if (data.geography) {
  const { size, land, places, marks } = data.geography;
  const coast = { stroke: "#b5b2a8", "stroke-width": 0.6, "vector-effect": "non-scaling-stroke" };
  const plot = new Plot($("#geography-plot"), {
    size: [900, (900 * size[1]) / size[0]],
    places,
    bounds: [0, 0, ...size],
    radius: 900 / marks / 2,
    ground: svg("path", { d: land, fill: "#eeece6", ...coast }),
  });
  makeInteractive(plot, { pick: visit, save: () => saveSvg(plot.element, "geography") });
  plot.paint(placeLook);
  speakerPlot($("#geography-key"), [260, 220], markRadius * 0.7).paint(placeLook);
}
