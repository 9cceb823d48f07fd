profilePanel({ id: "distribution", title: "Calls of the chosen region", half: true }, () => {
  if (!profile.regions.length) return null;

  /** On a logarithmic axis, since a first call can be a thousand times the rest. */
  function histogram(times, name) {
    const [width, top, bottom, margin, columns] = [600, 20, 100, 40, 65];
    const log = (ns) => Math.log(Math.max(ns, 1));
    const [low, high] = [log(times.min_ns) - 0.05, log(times.max_ns) + 0.05];
    const place = (ns) => Math.min(Math.max((log(ns) - low) / (high - low), 0), 0.9999);
    const x = (fraction) => margin + fraction * (width - 2 * margin);
    const timeAt = (fraction) => asTime(Math.exp(low + fraction * (high - low)));
    const counts = Array(columns).fill(0);
    for (const [ns, calls] of times.histogram) counts[Math.floor(place(ns) * columns)] += calls;
    const most = Math.max(...counts);
    const first = x(place(times.first_ns));
    return svg("svg", { viewBox: `0 0 ${width} ${bottom + 20}`, role: "img", "aria-label": "Durations of the calls", style: colour(name) },
      counts.map((calls, column) => {
        const height = Math.max(((bottom - top) * calls) / most, 2);
        return calls > 0 && svg("rect", { class: "bin", x: x(column / columns), y: bottom - height, width: x(1 / columns) - x(0) - 1, height },
          svg("title", {}, `${asCount(calls)} near ${timeAt((column + 0.5) / columns)}`));
      }),
      svg("line", { class: "grid", x1: x(0), x2: x(1), y1: bottom, y2: bottom }),
      [0, 0.25, 0.5, 0.75, 1].map((at) => svg("text", { x: x(at), y: bottom + 16 }, timeAt(at))),
      svg("line", { class: "first", x1: first, x2: first, y1: top - 4, y2: bottom }),
      svg("text", { class: "first", x: first, y: top - 8 }, "first call"));
  }

  function describe(where, times, name) {
    if (!times?.calls) return null;
    const figures = ["first", "min", "p50", "p90", "p99", "max"].filter((key) => times[`${key}_ns`] != null);
    return [
      html("h3", {}, `${asCount(times.calls)} on the ${where}, ${asTime(times.total_ns)} in all`),
      histogram(times, name),
      hint(figures.map((key) => `${key} ${asTime(times[`${key}_ns`])}`).join(" · ")),
    ];
  }

  const content = html("div");
  selection.watch((region) => {
    const rates = [
      region.flops_per_second && scaled(region.flops_per_second, prefixed("FLOP/s")),
      region.bytes_per_second && `${asBytes(region.bytes_per_second)}/s`,
      ...Object.entries(region.counters ?? {}).map(([event, count]) => count != null && `${event} ${asCount(count)}`),
    ];
    content.replaceChildren(html("div", {}, html("p", {}, html("strong", {}, pathOf(region))),
      hint(rates.filter(Boolean).join(" · ")),
      describe("device", region.device, colourOf(region)), describe("host", region.host, "host")));
  });
  return content;
});
