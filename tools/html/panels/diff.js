{
  const format = "perfscope-diff";
  const growthOf = (region) => (region.clocks_differ ? null : (region.new_ns ?? 0) - (region.base_ns ?? 0));
  const signed = (spell) => (value) => (value > 0 ? "+" : "") + spell(value);
  const asChange = (ratio) => (ratio == null ? "" : signed(asPercent)(ratio - 1));
  const toneOf = ({ change }) => ({ slower: "bad", appeared: "bad", faster: "good", vanished: "good" })[change] ?? "faint";
  const roots = data.format === format && linkTree(data.regions);

  panel({ format, id: "summary", title: "What changed" }, () => {
    setTitle("diff");
    selection.choose(data.regions[data.blame ?? 0]);
    const changed = data.regions.filter((region) => region.change !== "none");
    const regions = largest(changed, (region) => Math.abs(region.own_change_ns), 12);
    const longest = Math.max(...regions.flatMap((region) => [region.base_ns, region.new_ns]));
    const rows = regions.map((region) => [
      regionLink(region),
      [bar(["faint", 0, region.base_ns / longest]), bar([toneOf(region), 0, region.new_ns / longest])],
      asTime(region.base_ns),
      asTime(region.new_ns),
      html("span", { class: toneOf(region) }, asChange(region.ratio) || region.change),
    ]);
    const [lead, ...rest] = data.summary;
    return [
      html("p", { class: `lead ${{ fail: "bad", pass: "good" }[data.verdict] ?? ""}` }, lead),
      rest.map((sentence) => html("p", {}, sentence)),
      rows.length > 0 && table(["largest changes of their own", "", "base", "new", "change"], rows),
      data.functions.length > 0 && table(["sampled function", "base", "new"],
        data.functions.filter((_, i, all) => i < 5 || i + 5 >= all.length)
          .map(({ name, base_ns, new_ns }) => [name, `~${asTime(base_ns)}`, `~${asTime(new_ns)}`])),
      data.figures.length > 0 && table(["other figure", "base", "new"], data.figures.slice(0, 20).map((figure) =>
        [`${pathOf(data.regions[figure.id], 2)}: ${figure.name}`, ...[figure.base, figure.new].map(spellUnit[figure.unit] ?? asCount)])),
      data.notes.map((note) => hint(`Note: ${note}`)),
    ];
  });

  panel({ format, id: "regions", title: "Regions" }, () => new TreeTable(data.regions, roots, [
    { heading: "base", value: (region) => region.base_ns, spell: asTime },
    { heading: "new", value: (region) => region.new_ns, spell: asTime },
    { heading: "difference", value: growthOf, spell: signed(asTime), tone: toneOf },
    { heading: "its own", value: (region) => region.own_change_ns, spell: signed(asTime) },
    { heading: "change", value: (region) => region.ratio, spell: asChange, tone: toneOf },
    { heading: "at least", value: (region) => region.ratio_low || null, spell: asChange },
    { heading: "at most", value: (region) => region.ratio_high, spell: asChange },
    {
      heading: "result", tone: toneOf, spell: (text) => text,
      value: ({ change, verdict }) => ({ fail: "regression", inconclusive: "undecided" })[verdict] ?? (change === "none" ? "" : change),
    },
  ]).element);
}
