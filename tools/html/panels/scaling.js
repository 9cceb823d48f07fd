{
  const format = "perfscope-scaling";
  const roots = data.format === format && linkTree(data.regions);

  panel({ format, id: "summary", title: "What stops scaling" }, () => {
    setTitle(`scaling by ${data.key}`);
    selection.choose(data.regions[data.stalls[0]?.id ?? 0]);
    const [ideal, ...findings] = data.summary;
    return [findings.map((text, index) => html("p", { class: index ? null : "lead" }, text)), hint(ideal)];
  });

  panel({ format, id: "efficiency", title: "Efficiency" }, () => {
    const names = { parallel: "parallel efficiency", load_balance: "load balance", communication: "communication", serial_share: "serial share" };
    const rows = Object.entries(names).map(([key, name]) => [name, ...data.points.map((point) => asPercent(point.efficiency?.[key]))]);
    return rows[0].at(-1) && table([data.key, ...data.points.map((point) => point.value)], rows.filter((row) => row.at(-1)));
  });

  /** Speed-up on a logarithmic axis, over evenly spaced points. */
  function chart(region) {
    const [width, height, left, margin] = [600, 220, 70, 25];
    const speedUps = ({ points }) => points.map((point) => point.speed_up);
    const curves = [
      ["mark", "faint", data.points.map((point) => point.ideal_speed_up)],
      ["curve", "faint", speedUps(data.regions[0])],
      ["curve", "host", speedUps(region)],
    ];
    const logs = curves.flatMap(([, , values]) => values.filter(Boolean).map(Math.log2));
    const [low, high] = [Math.floor(Math.min(0, ...logs)), Math.ceil(Math.max(0.1, ...logs))];
    const x = (index) => left + (index * (width - 2 * left)) / (data.points.length - 1);
    const y = (log) => height - margin - ((log - low) * (height - 2 * margin)) / (high - low);
    const ticks = [];
    for (let log = low; log <= high; log += Math.ceil((high - low) / 6)) ticks.push(log);
    return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Speed-up" },
      ticks.map((log) => [
        svg("line", { class: "grid", x1: left, x2: width - left, y1: y(log), y2: y(log) }),
        svg("text", { x: left / 2, y: y(log) + 4 }, log < 0 ? `1/${2 ** -log}` : `${2 ** log}×`),
      ]),
      data.points.map((point, index) => svg("text", { x: x(index), y: height - 5 }, point.value)),
      curves.map(([style, name, values]) => svg("polyline", {
        class: style, style: colour(name),
        points: values.map((value, index) => (value ? `${x(index)},${y(Math.log2(value))}` : "")).join(" "),
      })));
  }

  const follow = (draw) => {
    const content = html("div");
    selection.watch((region) => content.replaceChildren(html("div", {}, draw(region))));
    return content;
  };

  panel({ format, id: "speed-up", title: "Speed-up", half: true }, () => follow((region) => [
    legend({ host: nameOf(region), faint: data.ideal === "none" ? "whole run" : "whole run; the ideal is dashed" }),
    chart(region),
  ]));

  panel({ format, id: "figures", title: "The chosen region", half: true }, () => follow((region) =>
    table([data.key, "runs", "time", "speed-up", "efficiency"], region.points.map((point, index) =>
      [data.points[index].value, data.points[index].runs, asTime(point.time_ns), asFactor(point.speed_up), asPercent(point.efficiency)]))));

  panel({ format, id: "regions", title: "Regions" }, () => {
    const stalled = new Set(data.stalls.map((stall) => stall.id));
    const tone = (region) => (stalled.has(region.id) ? "bad" : null);
    return new TreeTable(data.regions, roots, [
      ...data.points.map((point, index) => ({ heading: point.value, value: (region) => region.points[index].time_ns, spell: asTime })),
      { heading: "speed-up", value: (region) => region.points.at(-1).speed_up, spell: asFactor, tone },
      { heading: "efficiency", value: (region) => region.points.at(-1).efficiency, spell: asPercent, tone },
    ]).element;
  });
}
