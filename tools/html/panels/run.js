profilePanel({ id: "run", title: "The run", half: true }, () => {
  const { metadata, metadata_min = {}, metadata_max = {}, devices = [], memory = [] } = profile;
  const rows = [
    ...Object.entries(metadata).map(([key, value]) => [key, String(value)]),
    ...Object.entries(metadata_min).map(([key, least]) => [key, `${least} to ${metadata_max[key]}`]),
    ...devices.map((device) => [`${device.runtime} device ${device.index}`,
      `${device.name}, busy for ${asTime(device.busy_ns)} of ${asTime(device.span_ns)}`]),
    ...memory.map((space) => [`${space.name} memory`, `${asBytes(space.peak_bytes)} at its peak`]),
  ];
  return rows.length ? table(["key", "value"], rows, { class: "facts" }) : null;
});
