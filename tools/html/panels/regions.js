profilePanel({ id: "regions", title: "Regions" }, () => {
  if (!profile.regions.length) return null;
  const time = (heading, value, mark = () => "") =>
    ({ heading, value, spell: (ns, region) => (ns == null ? "" : mark(region) + asTime(ns)) });
  const isSum = (region) => region.threads > 1 || region.per_rank?.ranks > 1;
  const isEstimate = (region) => region.host.wall_is_estimate;
  const sum = (heading, value) => time(heading, value, (region) => (isSum(region) ? "*" : ""));
  const tree = new TreeTable(profile.regions, profileRoots, [
    time("wall", (region) => region.host.wall_ns, (region) => (isEstimate(region) ? "~" : "")),
    { heading: "share", value: (region) => shareOf(region.host.wall_ns), spell: asPercent },
    sum("self", (region) => region.host.self_ns),
    { heading: "calls", value: (region) => region.calls, spell: asCount },
    sum("kernels", (region) => region.kernel_ns),
    sum("transfers", (region) => region.transfer_ns),
    sum("waiting", (region) => region.wait_ns),
    sum("MPI", (region) => region.mpi_ns),
    ...["first", "p50", "p99"].map((name) => time(name, (region) => region.host[`${name}_ns`])),
  ]);
  return [
    tree.element,
    profile.regions.some(isSum) && hint("* summed over threads and ranks"),
    profile.regions.some(isEstimate) && hint("~ estimated"),
  ];
});
