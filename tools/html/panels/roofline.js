{
  const [width, height, left, right, top, bottom] = [720, 380, 60, 120, 12, 42];
  const isBandwidth = (roof) => roof.resource.endsWith("bytes");
  const asRate = (unit) => blankOr((rate) => scaled(rate, prefixed(unit)));

  /** A logarithmic axis of whole decades around `values`, drawn from `from` to `to`. */
  function axis(values, from, to) {
    const logs = values.map(Math.log10);
    const [low, high] = [Math.floor(Math.min(...logs) - 0.1), Math.ceil(Math.max(...logs) + 0.1)];
    const ticks = [];
    for (let log = low; log <= high; log += Math.ceil((high - low) / 8)) ticks.push(10 ** log);
    const place = (value) => from + ((Math.log10(value) - low) * (to - from)) / (high - low);
    return { place, ticks, least: 10 ** low, most: 10 ** high };
  }

  /** Roofs of about one height share a label. */
  function withoutOverlap(roofs, place) {
    const groups = [];
    for (const roof of largest(roofs, ({ rate }) => rate, Infinity)) {
      if (groups.length && Math.abs(place(roof.rate) - place(groups.at(-1).rate)) < 11) groups.at(-1).others.push(roof);
      else groups.push({ ...roof, others: [] });
    }
    return groups;
  }

  function chart(roofs, points, name) {
    const [slopes, flats] = [roofs.filter(isBandwidth), roofs.filter((roof) => !isBandwidth(roof))];
    const rates = (list) => list.map(({ rate }) => rate);
    const peak = flats.length ? Math.max(...rates(flats)) : Infinity;
    const widest = slopes.length ? Math.max(...rates(slopes)) : Infinity;
    const ridges = flats.flatMap((flat) => slopes.map((slope) => flat.rate / slope.rate));
    const across = axis([...ridges, ...points.map(({ intensity }) => intensity)], left, width - right);
    const starts = rates(slopes).map((rate) => rate * across.least * 2);
    // A wrong declaration may be any size, and is drawn at the top edge at most.
    const up = axis([...rates(flats), ...starts, ...points.map(({ flops }) => Math.min(flops, 2 * peak))], height - bottom, top);
    const [x, y] = [across.place, up.place];
    const degrees = (Math.atan2(y(10) - y(1), x(10) - x(1)) * 180) / Math.PI;

    const line = (roof, from, to) => {
      const at = (intensity) => y(isBandwidth(roof) ? roof.rate * intensity : roof.rate);
      const unit = isBandwidth(roof) ? "B/s" : "FLOP/s";
      return svg("line", { class: "roof", style: colour(isBandwidth(roof) ? "transfer" : "wait"), x1: x(from), y1: at(from), x2: x(to), y2: at(to) },
        svg("title", {}, `${roof.name}: ${asRate(unit)(roof.rate)}`));
    };
    const start = (slope) => Math.max(across.least, up.least / slope.rate);
    const label = ({ name, others }) => [name, ...others.map((other) => other.name)];
    return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Roofline" },
      across.ticks.map((tick) => [
        svg("line", { class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: height - bottom }),
        svg("text", { x: x(tick), y: height - bottom + 16 }, Number(tick.toPrecision(1))),
      ]),
      up.ticks.map((tick) => [
        svg("line", { class: "grid", x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
        svg("text", { class: "end", x: left - 6, y: y(tick) + 4 }, asRate("")(tick).replace(/\.0+/, "")),
      ]),
      svg("text", { x: (left + width - right) / 2, y: height - 6 }, "flops for each byte"),
      svg("text", { transform: `translate(10 ${height / 2}) rotate(-90)` }, "FLOP/s"),
      slopes.map((slope) => line(slope, start(slope), Math.min(across.most, Math.min(peak, up.most) / slope.rate))),
      withoutOverlap(slopes, y).map((slope) => svg("text", {
        class: "start", x: 14, y: -4,
        transform: `translate(${x(start(slope))} ${y(slope.rate * start(slope))}) rotate(${degrees})`,
      }, label(slope).join(", "))),
      flats.map((flat) => line(flat, Math.max(across.least, flat.rate / widest), across.most)),
      withoutOverlap(flats, y).map((flat) =>
        svg("text", { class: "start", x: width - right + 5, y: y(flat.rate) + 4 }, flat.name, svg("title", {}, label(flat).join(", ")))),
      points.map(({ region, number, intensity, flops, exceeds, bound }) => {
        const cy = y(Math.min(flops, up.most));
        const spot = svg("circle", {
          class: "spot", style: colour(exceeds ? "bad" : name), cx: x(intensity), cy, r: 5,
          onclick: () => selection.choose(region), "data-region": region.id,
        }, svg("title", {}, `${pathOf(region)}: ${bound}`));
        return [spot, svg("text", { class: "start", x: x(intensity) + 8, y: cy + 4 }, flops > up.most ? `${number} ↑` : number)];
      }));
  }

  function drawRoofline({ title, nominal, threads, warnings, roofs, points: placed }) {
    const points = placed.map((point, index) => ({
      ...point, number: index + 1, region: profile.regions[point.id],
      intensity: point.flops && point.bytes ? point.flops / point.bytes : null,
    }));
    const plotted = points.filter(({ intensity }) => intensity > 1e-12 && intensity < 1e12);
    const choice = (label, options) => html("select", { "aria-label": label, onchange: () => draw() },
      Object.entries(options).map(([value, text]) => html("option", { value }, text)));
    const team = choice("Threads", { one_thread_per_second: "1 thread", all_threads_per_second: `all ${threads} threads` });
    const precision = choice("Precision", { double_flops: "double", single_flops: "single" });
    team.selectedIndex = points[0].threads > 1 ? 1 : 0;
    precision.selectedIndex = points.some(({ bound }) => bound.includes("single")) ? 1 : 0;

    const plot = html("div");
    const mark = () => {
      for (const spot of plot.querySelectorAll(".spot")) spot.classList.toggle("chosen", spot.dataset.region === `${selection.region?.id}`);
    };
    function draw() {
      const shown = roofs.filter((roof) => isBandwidth(roof) || roof.resource === precision.value);
      plot.replaceChildren(chart(shown.map((roof) => ({ ...roof, rate: roof[team.value] })), plotted, nominal ? "kernel" : "host"));
      mark();
    }
    if (plotted.length) draw();
    selection.watch(mark);
    return [
      html("div", { class: "controls" }, html("span", {}, title), plotted.length > 0 && [threads > 1 && team, precision]),
      warnings.map((text) => html("p", { class: "bad" }, text)),
      plot,
      table(["region", "point", "flop rate", "bandwidth", "flops a byte", "bound by", "reached"], points.map((point) => [
        regionLink(point.region), plotted.includes(point) ? point.number : "", asRate("FLOP/s")(point.flops),
        asRate("B/s")(point.bytes), point.intensity?.toPrecision(3), point.bound, asPercent(point.share),
      ])),
    ];
  }

  profilePanel({ id: "roofline", title: "Roofline" }, () => {
    const lacksRoofs = data.rooflines.every(({ nominal }) => nominal) &&
      profile.regions.some((region) => region.flops && region.bytes && !region.gpu);
    if (!data.rooflines.length && !lacksRoofs) return null;
    return [
      data.rooflines.map(drawRoofline),
      lacksRoofs && hint("To plot the host's regions, run `perfscope roofline -o machine.json`, and give that file to `report --machine`."),
    ];
  });
}
