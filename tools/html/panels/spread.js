for (const [unit, spreadOf, countOf] of [
  ["thread", (region) => region.per_thread, (region) => region.threads],
  ["rank", (region) => region.device_per_rank ?? region.per_rank, (region) => region.per_rank?.ranks],
]) {
  profilePanel({ id: `${unit}s`, title: `Spread over ${unit}s`, half: true }, () => {
    const shared = profile.regions.filter((region) => spreadOf(region) && countOf(region) > 1);
    const outside = { per_rank: profile.outside_per_rank };
    if (spreadOf(outside) && countOf(outside) > 1) shared.push(outside);
    const regions = largest(shared, (region) => spreadOf(region).max_ns - spreadOf(region).mean_ns, 10);
    if (!regions.length) return null;
    const longest = Math.max(...regions.map((region) => spreadOf(region).max_ns));
    const slowest = unit === "rank" ? ["slowest"] : [];
    const rows = regions.map((region) => {
      const spread = spreadOf(region);
      const times = [spread.min_ns, spread.mean_ns, spread.max_ns];
      const [min, mean, max] = times.map((ns) => ns / longest);
      const range = bar(["host", 0, min], ["transfer", min, max], ["ink", mean, mean]);
      return [region === outside ? "(outside any region)" : regionLink(region), range, ...times.map(asTime), ...slowest.map(() => spread.slowest_rank)];
    });
    return [
      legend({ host: `every ${unit}`, transfer: `only some ${unit}s`, ink: "mean" }),
      table(["most uneven", "", "min", "mean", "max", ...slowest], rows),
    ];
  });
}
