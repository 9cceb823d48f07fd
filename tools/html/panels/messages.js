profilePanel({ id: "matrix", title: "Who sends to whom", half: true }, () => {
  if (!data.traffic.length) return null;
  const step = data.ranks_in_group;
  const groups = data.traffic.reduce((most, { from, to }) => Math.max(most, from / step + 1, to / step + 1), 0);
  const most = data.traffic.reduce((bytes, cell) => Math.max(bytes, cell.bytes), 1);
  const [margin, size] = [46, 300];
  const cell = size / groups;
  const ranks = (first) => (step > 1 ? `ranks ${first} to ${first + step - 1}` : `rank ${first}`);
  const every = Math.ceil(groups / 8);
  const ticks = Array.from({ length: Math.ceil(groups / every) }, (_, index) => index * every);
  return [
    svg("svg", { class: "matrix", viewBox: `0 0 ${margin + size + 2} ${size + 22}`, role: "img", "aria-label": "Bytes between ranks" },
      svg("rect", { class: "grid", x: margin, y: 20, width: size, height: size, fill: "none" }),
      ticks.map((group) => [
        svg("text", { x: margin + (group + 0.5) * cell, y: 14 }, group * step),
        svg("text", { class: "end", x: margin - 4, y: 24 + (group + 0.5) * cell }, group * step),
      ]),
      data.traffic.map(({ from, to, bytes, messages }) => svg("rect", {
        class: "bin", style: colour("wait"), opacity: 0.15 + 0.85 * Math.sqrt(bytes / most),
        x: margin + (to / step) * cell, y: 20 + (from / step) * cell, width: cell, height: cell,
      }, svg("title", {}, `From ${ranks(from)} to ${ranks(to)}: ${asBytes(bytes)} in ${asCount(messages)} messages`)))),
    hint(`Senders are in rows. The strongest colour is ${asBytes(most)}. Collectives are left out.`),
  ];
});

profilePanel({ id: "messages", title: "Call sites and message sizes", half: true }, () => {
  if (!data.mpi_calls.length) return null;
  const content = html("div");
  const draw = ({ id, sites, sizes }) => {
    const most = Math.max(...sizes.map((size) => size.messages));
    const range = (bytes) => (bytes ? `${asBytes(bytes)} to ${asBytes(2 * bytes - 1)}` : "empty");
    content.replaceChildren(html("div", {},
      html("h3", {}, pathOf(profile.regions[id], 2)),
      table(["called from", "time", "calls", "sent"], sites.slice(0, 10).map((site) =>
        [site.place, asTime(perRank(site.time_ns)), asCount(site.calls), asBytes(site.bytes_sent || null)])),
      sizes.length > 0 && table(["size", "", "messages"], sizes.map((size) =>
        [range(size.bytes), bar(["wait", 0, size.messages / most]), asCount(size.messages)])),
      hint("Choose another MPI call in any panel.")));
  };
  draw(largest(data.mpi_calls, ({ id }) => hostTimeOf(profile.regions[id]), 1)[0]);
  selection.watch((region) => data.mpi_calls.filter(({ id }) => id === region.id).forEach(draw));
  return content;
});
