profilePanel({ id: "summary", title: "Where the time went" }, () => {
  const { program, threads } = profile.metadata;
  setTitle(program ?? "report");
  const spots = data.hot_spots.map((spot) => ({ ...spot, region: profile.regions[spot.id] }));
  const notes = profile.notes.map((note) => hint(`Note: ${note}`));
  const ranks = profile.merged_ranks > 1 ? ` on ${asCount(profile.merged_ranks)} ranks` : threads > 1 ? ` on ${threads} threads` : "";
  const elapsed = `${asTime(profile.elapsed_ns)}${ranks}`;
  if (!spots.length) return [html("p", { class: "lead" }, `No regions were recorded in ${elapsed}.`), notes];

  selection.choose(spots[0].region);
  const row = (label, name, time) => [label, bar([name, 0, shareOf(time)]), asTime(time), asPercent(shareOf(time))];
  const doing = (spot) => (spot.enqueueing ? "Enqueueing " : "");
  const rows = spots.map(({ region, places, ...spot }) => {
    const where = places > 1 ? `${nameOf(region)} (${asCount(places)} places)` : pathOf(region, 2);
    return row(regionLink(region, doing(spot) + where), spot.enqueueing ? "host" : colourOf(region), spot.own_ns);
  });
  const outside = profile.outside_ns;
  if (shareOf(outside) >= 0.01) rows.push(row("(outside any region)", "faint", outside));
  const isStartUp = spots[0].region.kind === "mpi" && spots[0].region.mpi_ns == null;
  const [name, time] = outside > spots[0].own_ns || (isStartUp && outside != null) ? ["Time outside any region", outside] : [doing(spots[0]) + nameOf(spots[0].region), spots[0].own_ns];
  return [
    html("p", { class: "lead" }, html("strong", {}, name), ` took the most: ${asPercent(shareOf(time)) || asTime(time)} of ${elapsed}.`),
    data.overhead && hint(data.overhead),
    table(["hot spot", "", "self", "of the run"], rows),
    profile.regions.some(deviceTimeOf) && hint("Devices work beside the host, so the shares can add up to more than 100%."),
    notes,
  ];
});
