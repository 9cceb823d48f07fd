profilePanel({ id: "waste", title: "Content of transfers" }, () => {
  const inspected = profile.regions.filter((region) => region.waste);
  if (!inspected.length) return null;
  const causes = ["resent", "duplicate", "returned", "constant"];
  const wasted = ({ waste }) => causes.reduce((sum, cause) => sum + waste[`${cause}_bytes`], 0);
  const rows = largest(inspected, ({ waste }) => waste.time_ns ?? 0, 20).map((region) => [
    regionLink(region),
    bar(["line", 0, 1], ["bad", 0, wasted(region) / region.bytes]),
    asBytes(wasted(region)),
    region.waste.time_ns ? `~${asTime(region.waste.time_ns)}` : "",
    ...[...causes, "inspected"].map((name) => asBytes(region.waste[`${name}_bytes`] || null)),
  ]);
  return [
    table(["transfer", "", "wasted", "time", ...causes, "inspected"], rows),
    hint("~ estimated. Only copies are seen: a kernel may have changed the data between two of them."),
  ];
});
