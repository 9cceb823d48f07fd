profilePanel({ id: "flame", title: "Flame graph" }, () => {
  if (!profile.regions.length) return null;
  const frameHeight = 22;
  const mostLevels = 40;
  const narrowest = 0.002; // Bounds the number of frames, however many regions there are.
  let zoomed = null;
  let weights;
  let frames;

  /** A region weighs at least as much as each child, so that none is hidden. */
  function weigh(timeOf) {
    weights = profile.regions.map(timeOf);
    for (const { id, parent } of profile.regions.toReversed()) {
      if (parent != null) weights[parent] = Math.max(weights[parent], weights[id]);
    }
    draw();
  }

  function addFrame(region, level, left, width) {
    const text = `${nameOf(region)}  ${asTime(weights[region.id])}`;
    frames.set(region, html("div", {
      class: "frame", title: text, onclick: () => zoom(region),
      style: `${colour(colourOf(region))} --strength: ${28 + 7 * (region.id % 4)}%; top: ${level * frameHeight}px;
              left: ${100 * left}%; width: ${100 * width}%`,
    }, width > 0.02 && text));
  }

  /** Returns the number of levels. Children that ran side by side are squeezed to fit. */
  function addFrames(siblings, whole, level, left, width) {
    const scale = width / Math.max(whole, siblings.reduce((sum, { id }) => sum + weights[id], 0));
    let levels = level;
    for (const region of level < mostLevels ? siblings : []) {
      const own = weights[region.id] * scale;
      if (own >= narrowest) {
        addFrame(region, level, left, own);
        levels = Math.max(levels, addFrames(region.children, weights[region.id], level + 1, left, own));
      }
      left += own;
    }
    return levels;
  }

  function draw() {
    frames = new Map();
    const path = lineage(zoomed).slice(-5);
    path.forEach((region, level) => addFrame(region, level, 0, 1));
    const levels = addFrames(zoomed?.children ?? profileRoots, weights[zoomed?.id] ?? 0, path.length, 0, 1);
    graph.replaceChildren(...frames.values());
    graph.style.height = `${Math.max(levels, 1) * frameHeight}px`;
    mark(selection.region);
  }

  function mark(region) {
    graph.querySelector(".chosen")?.classList.remove("chosen");
    frames.get(region)?.classList.add("chosen");
    caption.textContent = `${pathOf(region)}: ${asTime(weights[region.id])}`;
  }

  function zoom(region) {
    zoomed = region;
    draw();
    if (region) selection.choose(region);
  }

  const drawn = (regions) => regions.filter((region) => frames.has(region));
  const go = (find) => () => {
    const region = frames.has(selection.region) ? find(selection.region) : frames.keys().next().value;
    if (frames.has(region)) selection.choose(region);
  };
  const beside = (step) => go((region) => {
    const siblings = drawn(region.above?.children ?? profileRoots);
    return siblings[siblings.indexOf(region) + step];
  });

  const caption = html("p", { class: "faint", "aria-live": "polite" });
  const graph = html("div", {
    class: "flame", role: "application", "aria-label": "Flame graph", tabindex: 0,
    onkeydown: onKeys({
      ArrowUp: go((region) => region.above),
      ArrowDown: go((region) => drawn(region.children)[0]),
      ArrowLeft: beside(-1),
      ArrowRight: beside(1),
      Enter: () => zoom(selection.region),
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
