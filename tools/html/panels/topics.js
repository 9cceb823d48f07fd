// A table for each topic, from the cells that the command describes.

const spellUnit = {
  bytes: asBytes,
  nanoseconds: asTime,
  fraction: asPercent,
  flops: (value) => scaled(value, prefixed("FLOP")),
  per_second: (value) => scaled(value, prefixed("/s")),
  bytes_per_second: (value) => scaled(value, prefixed("B/s")),
  flops_per_second: (value) => scaled(value, prefixed("FLOP/s")),
};
const markMeanings = { "~": "estimated", "*": "summed over threads", "<": "an upper bound" };

for (const { id, title, note, rows } of data.topics ?? []) {
  profilePanel({ id, title: title[0].toUpperCase() + title.slice(1) }, () => {
    if (!rows.length) return null;
    const spell = ({ value, unit, marks, text }) => (value == null ? text : marks + (spellUnit[unit] ?? asCount)(value));
    const barOf = ({ weight, lost_share }) =>
      (lost_share == null ? bar(["host", 0, weight / rows[0].weight]) : bar(["line", 0, 1], ["bad", 0, lost_share]));
    const isUsed = (mark) => rows.some(({ cells }) => cells.some((cell) => cell.value != null && cell.marks.includes(mark)));
    const footnotes = Object.keys(markMeanings).filter(isUsed).map((mark) => `${mark} ${markMeanings[mark]}.`);
    return [
      table(["region", "", ...rows[0].cells.map((cell) => cell.heading)],
        rows.map((row) => [regionLink(profile.regions[row.id]), barOf(row), ...row.cells.map(spell)])),
      hint([...footnotes, rankCount > 1 ? "Total times are means over all ranks." : "", note].join(" ")),
    ];
  });
}
