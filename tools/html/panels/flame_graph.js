profilePanel({ id: "flame", title: "Flame graph" }, () => {
  if (!profile.regions.length && !calls.length) return null;
  const frameHeight = 22;
  const mostLevels = 40;
  const narrowest = 0.002; // Bounds the number of frames, however many regions there are.
  let zoomed = null;
  let marked = selection.region;
  let weights;
  let hasCalls = true;
  let frames;

  /** A region weighs at least as much as each child, so that none is hidden. */
  function weigh(measure) {
    weights = profile.regions.map(measure);
    hasCalls = measure === hostTimeOf;
    for (const { id, parent } of profile.regions.toReversed()) {
      if (parent != null) weights[parent] = Math.max(weights[parent], weights[id]);
    }
    draw();
  }

  /** A region's functions share its own time, since their times are summed over threads. */
  function weightOf(item) {
    if (item.kind !== "function") return weights[item.id];
    const { region } = item;
    const own = region ? (weights[region.id] * region.host.self_ns) / (region.host.total_ns || 1) : profile.outside_ns;
    const owner = region?.calls_beneath ?? callsOutside;
    owner.sum ??= owner.reduce((sum, call) => sum + call.total_ns, 0);
    return item.total_ns * Math.min(own / owner.sum, 1 / rankCount);
  }

  const childrenOf = (item) =>
    [...(item?.children ?? profileRoots), ...((hasCalls && (item ? item.calls_beneath : callsOutside)) || [])];
  const timeOf = (item) =>
    (item.kind === "function" ? `~${asTime(perRank(item.total_ns))}` : asTime(weights[item.id]));

  function choose(item) {
    if (item.kind === "function") mark(item);
    else selection.choose(item);
  }

  function addFrame(region, level, left, width) {
    const text = `${nameOf(region)}  ${timeOf(region)}`;
    frames.set(region, html("div", {
      class: "frame", title: text, onclick: () => zoom(region),
      style: `${colour(colourOf(region))} --strength: ${28 + 7 * ((region.id ?? region.name.length) % 4)}%; top: ${level * frameHeight}px;
              left: ${100 * left}%; width: ${100 * width}%`,
    }, width > 0.02 && text));
  }

  /** Returns the number of levels. Children that ran side by side are squeezed to fit. */
  function addFrames(siblings, whole, level, left, width) {
    const scale = width / Math.max(whole, siblings.reduce((sum, item) => sum + weightOf(item), 0));
    let levels = level;
    for (const region of level < mostLevels ? siblings : []) {
      const own = weightOf(region) * scale;
      if (own >= narrowest) {
        addFrame(region, level, left, own);
        levels = Math.max(levels, addFrames(childrenOf(region), weightOf(region), level + 1, left, own));
      }
      left += own;
    }
    return levels;
  }

  function draw() {
    frames = new Map();
    const path = lineage(zoomed).slice(-5);
    path.forEach((region, level) => addFrame(region, level, 0, 1));
    const levels = addFrames(childrenOf(zoomed), zoomed ? weightOf(zoomed) : 0, path.length, 0, 1);
    graph.replaceChildren(...frames.values());
    graph.style.height = `${Math.max(levels, 1) * frameHeight}px`;
    if (marked) mark(marked);
  }

  function mark(region) {
    marked = region;
    graph.querySelector(".chosen")?.classList.remove("chosen");
    frames.get(region)?.classList.add("chosen");
    caption.textContent = `${pathOf(region)}: ${timeOf(region)}`;
  }

  function zoom(region) {
    zoomed = region;
    draw();
    if (region) choose(region);
  }

  const drawn = (regions) => regions.filter((region) => frames.has(region));
  const go = (find) => () => {
    const region = frames.has(marked) ? find(marked) : frames.keys().next().value;
    if (frames.has(region)) choose(region);
  };
  const beside = (step) => go((region) => {
    const siblings = drawn(childrenOf(region.above));
    return siblings[siblings.indexOf(region) + step];
  });

  const caption = html("p", { class: "faint", "aria-live": "polite" });
  const graph = html("div", {
    class: "flame", role: "application", "aria-label": "Flame graph", tabindex: 0,
    onkeydown: onKeys({
      ArrowUp: go((region) => region.above),
      ArrowDown: go((region) => drawn(childrenOf(region))[0]),
      ArrowLeft: beside(-1),
      ArrowRight: beside(1),
      Enter: () => zoom(marked),
      Escape: () => zoom(null),
    }),
  });
  const metric = profile.regions.some(deviceTimeOf) &&
    html("select", { "aria-label": "Width", onchange: () => weigh(metric.selectedIndex ? deviceTimeOf : hostTimeOf) },
      html("option", {}, "wall time"), html("option", {}, "device time"));
  weigh(hostTimeOf);
  selection.watch(mark);
  return [
    html("div", { class: "controls" }, html("button", { onclick: () => zoom(null) }, "Zoom out"), metric,
      html("span", { class: "faint" }, "Click or Enter zooms in, Esc zooms out, and the arrow keys move.")),
    graph,
    caption,
  ];
});
