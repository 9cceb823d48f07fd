profilePanel({ id: "gpu-time", title: "Host, kernel and transfer time", half: true }, () => {
  const timesOf = (region) =>
    ({ host: hostTimeOf(region), kernel: perRank(region.kernel_ns), transfer: perRank(region.transfer_ns) });
  const longest = (region) => Math.max(...Object.values(timesOf(region)).filter(Boolean));
  const regions = largest(profile.regions.filter(deviceTimeOf), longest, 10);
  if (!regions.length) return null;
  const rows = regions.map((region) => {
    const times = timesOf(region);
    const bars = Object.entries(times).map(([name, ns]) => ns != null && bar([name, 0, ns / longest(regions[0])]));
    return [regionLink(region), bars, ...Object.values(times).map(asTime)];
  });
  return [
    legend({ host: "host", kernel: "kernels", transfer: "transfers" }),
    table(["region", "", "host", "kernels", "transfers"], rows),
    rankCount > 1 && hint("Times are means over all ranks."),
  ];
});
