// The sampled functions, and for the chosen one its callers and its lines.

const cpuShareOf = (time) => time / data.cpu_time_ns;
const sampledTime = (time) => `~${asTime(perRank(time))}`;
const functionViews = [];
const functionButtons = [];

function chooseFunction(index) {
  functionButtons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
  for (const view of functionViews) view(data.functions[index]);
}

/** A panel that `draw` fills anew for each function that is chosen. */
function functionPanel(options, draw) {
  profilePanel({ half: true, ...options }, () => {
    if (!data.functions.length) return null;
    const content = html("div");
    const view = (hot) => content.replaceChildren(html("h3", { title: hot.name }, hot.short_name), ...draw(hot));
    functionViews.push(view);
    view(data.functions[0]);
    return content;
  });
}

profilePanel({ id: "functions", title: "Sampled functions" }, () => {
  if (!data.functions.length) return null;
  const rows = data.functions.map((hot, index) => {
    functionButtons.push(html("button", {
      class: "link", title: hot.name, "aria-pressed": index === 0, onclick: () => chooseFunction(index),
    }, hot.short_name));
    return [functionButtons[index], bar(["function", 0, cpuShareOf(hot.self_ns)]), sampledTime(hot.self_ns),
      asPercent(cpuShareOf(hot.self_ns)), `±${asPercent(cpuShareOf(hot.margin_ns))}`, sampledTime(hot.inclusive_ns), hot.place];
  });
  return [
    html("div", { class: "scroller short" },
      table(["function", "", "own CPU time", "share", "error", "with its callees", "hottest line"], rows)),
    hint("Choose one to see its callers and its lines."),
  ];
});

functionPanel({ id: "callers", title: "Callers" }, (hot) => {
  const deepest = 8;
  const isOutermost = (call) => !lineage(call.above).some((each) => each.kind === "function" && each.name === hot.name);
  const stacks = calls.filter((call) => call.name === hot.name && isOutermost(call))
    .map((call) => ({ at: call.above, time: call.total_ns }));
  const sum = (group) => group.reduce((all, { time }) => all + time, 0);
  const whole = sum(stacks);
  const rowsOf = (group, depth) => {
    const byCaller = Map.groupBy(group.filter(({ at }) => at), ({ at }) => nameOf(at));
    return largest([...byCaller], ([, part]) => sum(part), 6).filter(([, part]) => sum(part) >= whole / 50)
      .flatMap(([name, part]) => [
        [`${"  ".repeat(depth)}${name}`, bar([colourOf(part[0].at), 0, sum(part) / whole]), asPercent(sum(part) / whole)],
        ...(depth + 1 < deepest ? rowsOf(part.map(({ at, time }) => ({ at: at.above, time })), depth + 1) : []),
      ]);
  };
  const rows = rowsOf(stacks, 0);
  return [rows.length ? table(["called from", "", "of its time"], rows, { class: "callers" }) : hint("It has no known caller.")];
});

functionPanel({ id: "source", title: "Source" }, (hot) => {
  if (!hot.lines.length) return [hint("Its lines are not known. Compile it with -g.")];
  const most = Math.max(...hot.lines.map((line) => line.time_ns));
  const rows = hot.lines.map(({ file, line, time_ns, text }) => [
    `${file}:${line}`, time_ns ? bar(["function", 0, time_ns / most]) : "", time_ns ? sampledTime(time_ns) : "",
    html("code", {}, text),
  ]);
  const scroller = html("div", { class: "scroller short" }, table(["line", "", "CPU time", ""], rows, { class: "source" }));
  requestAnimationFrame(() => {
    const hottest = scroller.querySelectorAll("tbody tr")[hot.lines.findIndex((line) => line.time_ns === most)];
    scroller.scrollTop = hottest.getBoundingClientRect().top - scroller.getBoundingClientRect().top - scroller.clientHeight / 2;
  });
  return [
    scroller,
    ...(hot.lines.some((line) => "text" in line) ? [] : [hint("`perfscope report --source FOLDER` adds the text.")]),
  ];
});

profilePanel({ id: "loops", title: "Hot loops, and what the compiler says of them" }, () =>
  data.loops.length > 0 && data.loops.map((sentence) => html("p", {}, sentence)));
