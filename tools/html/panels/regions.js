profilePanel({ id: "regions", title: "Regions" }, () => {
  if (!profile.regions.length) return null;
  const time = (heading, value, mark = () => "") =>
    ({ heading, value, spell: (ns, region) => (ns == null ? "" : mark(region) + asTime(ns)) });
  const isSum = (region) => region.per_thread;
  const isEstimate = (region) => region.host.wall_is_estimate;
  const sum = (heading, value) => time(heading, (region) => perRank(value(region)), (region) => (isSum(region) ? "*" : ""));
  const wallOf = (region) => (region.host.wall_ns == null ? null : hostTimeOf(region));
  const tree = new TreeTable(profile.regions, profileRoots, [
    time(rankCount > 1 ? "mean wall" : "wall", wallOf, (region) => (isEstimate(region) ? "~" : "")),
    { heading: "share", value: (region) => shareOf(wallOf(region)), spell: asPercent },
    sum("self", (region) => region.host.self_ns),
    { heading: "calls", value: (region) => region.calls, spell: asCount },
    sum("overhead", (region) => (data.overhead ? region.overhead_ns : null)),
    sum("kernels", (region) => region.kernel_ns),
    sum("transfers", (region) => region.transfer_ns),
    sum("waiting", (region) => region.wait_ns),
    sum("MPI", (region) => region.mpi_ns),
    ...["first", "p50", "p99"].map((name) => time(name, (region) => region.host[`${name}_ns`])),
  ]);
  return [
    tree.element,
    profile.regions.some(isSum) && hint("* summed over threads"),
    rankCount > 1 && hint("Total times are means over all ranks, and calls are sums."),
    profile.regions.some(isEstimate) && hint("~ estimated"),
  ];
});
