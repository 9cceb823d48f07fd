profilePanel({ id: "occupancy", title: "Occupancy" }, () => {
  const launches = profile.regions.flatMap((region) =>
    (region.gpu?.launches ?? [{ occupancy: region.occupancy }])
      .filter((launch) => launch.occupancy)
      .map((launch) => ({ ...launch, region })));
  if (!launches.length) return null;
  const rows = largest(launches, (launch) => launch.time_ns ?? 0, 20).map(({ region, occupancy, ...launch }) => [
    regionLink(region),
    bar(["line", 0, 1], ["kernel", 0, occupancy.fraction]),
    asPercent(occupancy.fraction),
    inWords(occupancy.limiter),
    launch.blocks ? `${asCount(launch.blocks)} × ${launch.threads_per_block}` : "",
    launch.waves?.toFixed(2),
    launch.registers_per_thread,
    asBytes(launch.static_shared_bytes + launch.dynamic_shared_bytes),
    asBytes(launch.local_bytes),
    occupancy.best_block_size ? `${occupancy.best_block_size} (${asPercent(occupancy.best_block_fraction)})` : "",
  ]);
  return table(["kernel", "", "occupancy", "limiter", "grid", "waves", "registers", "shared", "local", "best block"], rows);
});
