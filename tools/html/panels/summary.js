profilePanel({ id: "summary", title: "Where the time went" }, () => {
  const { program, threads } = profile.metadata;
  setTitle(program ?? "report");
  const spots = data.hot_spots.map((spot) => ({ ...spot, region: profile.regions[spot.id] }));
  const notes = profile.notes.map((note) => hint(`Note: ${note}`));
  const ranks = profile.merged_ranks > 1 ? ` on ${asCount(profile.merged_ranks)} ranks` : threads > 1 ? ` on ${threads} threads` : "";
  const elapsed = `${asTime(profile.elapsed_ns)}${ranks}`;
  const row = (label, name, time, mark = "") => [label, bar([name, 0, shareOf(time)]), mark + asTime(time), asPercent(shareOf(time))];
  const sampled = data.sampled_spots.map((spot) => [spot.own_ns, row(spot.label, "function", spot.own_ns, "~")]);
  const headings = ["hot spot", "", "self", "of the run"];
  if (!spots.length && sampled.length) return [hint(`The run took ${elapsed}.`), table(headings, sampled.map(([, cells]) => cells)), notes];
  if (!spots.length) return [html("p", { class: "lead" }, `No regions were recorded in ${elapsed}.`), notes];

  selection.choose(spots[0].region);
  const doing = (spot) => (spot.enqueueing ? "Enqueueing " : "");
  const timed = spots.map(({ region, places, ...spot }) => {
    const where = places > 1 ? `${nameOf(region)} (${asCount(places)} places)` : pathOf(region, 2);
    return [spot.own_ns, row(regionLink(region, doing(spot) + where), spot.enqueueing ? "host" : colourOf(region), spot.own_ns)];
  });
  const rows = (sampled.length ? largest([...timed, ...sampled], ([time]) => time, 8) : timed).map(([, cells]) => cells);
  const outside = profile.outside_ns;
  if (shareOf(outside) >= 0.01 && !sampled.length) rows.push(row("(outside any region)", "faint", outside));
  const isStartUp = spots[0].region.kind === "mpi" && spots[0].region.mpi_ns == null;
  const [name, time] = outside > spots[0].own_ns || (isStartUp && outside != null) ? ["Time outside any region", outside] : [doing(spots[0]) + nameOf(spots[0].region), spots[0].own_ns];
  return [
    data.verdict ? hint(`The run took ${elapsed}.`) : html("p", { class: "lead" }, html("strong", {}, name), ` took the most: ${asPercent(shareOf(time)) || asTime(time)} of ${elapsed}.`),
    data.overhead && hint(data.overhead),
    table(headings, rows),
    profile.regions.some(deviceTimeOf) && hint("Devices work beside the host, so the shares can add up to more than 100%."),
    notes,
  ];
});
