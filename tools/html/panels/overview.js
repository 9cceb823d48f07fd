profilePanel({ id: "overview", title: "What limits the run" }, () => {
  if (!data.verdict) return null;
  const colours = {
    "computing": "host", "MPI": "wait", "waiting in OpenMP": "function", "waiting for the GPU": "kernel", "I/O": "transfer",
    "the operating system": "good", "waiting for a core": "bad", "blocked": "ink",
  };
  const colourFor = ({ name }) => colours[name] ?? "faint";
  let end = 0;
  return [
    html("p", { class: "lead" }, data.verdict),
    bar(...data.parts.map((part) => [colourFor(part), end, (end += part.share)])),
    html("div", { class: "controls" }, data.parts.map((part) =>
      html("span", { class: "key", style: colour(colourFor(part)) }, `${part.name} ${asPercent(part.share)}`))),
    html("p", {}, `${data.efficiency} ${data.resources}`.trim()),
  ];
});
