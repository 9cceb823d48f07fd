profilePanel({ id: "trend", title: "Along the main loop" }, () => {
  const hasTrend = (region) => region.trend?.points_ns.length > 1 && region.trend.steps_per_point > 0;
  const drift = profile.findings.find(({ rule }) => rule === "drift");
  const first = profile.regions[drift?.region] ?? profile.regions.find(hasTrend);
  if (!first) return null;

  function chart(region) {
    const [width, top, bottom, left, right] = [720, 20, 160, 70, 30];
    const { steps_per_point: steps, points_ns: points } = region.trend;
    const times = points.map((time) => time / steps);
    const longest = times.reduce((a, b) => Math.max(a, b), 1);
    const lastStep = times.length * steps;
    const x = (step) => left + (step / lastStep) * (width - left - right);
    const y = (time) => bottom - (time / longest) * (bottom - top);
    const from = region.id === drift?.region && x(drift.figures.step);
    return svg("svg", { viewBox: `0 0 ${width} ${bottom + 20}`, role: "img", "aria-label": "Time of a step" },
      [0, longest / 2, longest].map((time) => [
        svg("line", { class: "grid", x1: x(0), x2: x(lastStep), y1: y(time), y2: y(time) }),
        svg("text", { x: left / 2, y: y(time) + 4 }, asTime(time)),
      ]),
      [0, 0.25, 0.5, 0.75, 1].map((at) => Math.round(at * lastStep))
        .map((step) => svg("text", { x: x(step), y: bottom + 16 }, asCount(step))),
      svg("polyline", {
        class: "curve", style: colour(colourOf(region)),
        points: times.map((time, index) => `${x((index + 0.5) * steps)},${y(time)}`).join(" "),
      }),
      from && [
        svg("line", { class: "first", x1: from, x2: from, y1: top - 4, y2: bottom }),
        svg("text", { class: "first", x: from, y: top - 8 }, `${asFactor(drift.figures.slowdown_ratio)} slower`),
      ]);
  }

  const content = html("div");
  const show = (region) =>
    content.replaceChildren(html("p", {}, html("strong", {}, pathOf(region)), ": time in each step"), chart(region));
  selection.watch((region) => hasTrend(region) && show(region));
  show(first);
  return content;
});
