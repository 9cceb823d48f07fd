// What the panels of a profile share.

const profile = data.profile;
const profileRoots = profile && linkTree(profile.regions);
const profilePanel = (options, draw) => panel({ format: "perfscope-report", ...options }, draw);

const hostTimeOf = (region) => data.host_times_ns[region.id];
const rankCount = profile?.merged_ranks ?? 1;
/** A sum over ranks, as their mean. */
const perRank = (time) => (time == null ? null : time / rankCount);
const deviceTimeOf = (region) => perRank((region.kernel_ns ?? 0) + (region.transfer_ns ?? 0));
const shareOf = (time) => (time == null || !profile.elapsed_ns ? null : time / profile.elapsed_ns);
const colourOf = ({ kind }) =>
  ({ kernel: "kernel", transfer: "transfer", wait: "wait", mpi: "wait", function: "function" })[kind] ?? "host";

/** Sampled functions, linked like regions. Those that no function called hang on their region. */
const calls = data.calls ?? [];
const callsOutside = [];
for (const call of calls) {
  const region = profile.regions[call.region];
  Object.assign(call, { kind: "function", children: [], above: calls[call.parent] ?? region, region });
  (calls[call.parent]?.children ?? (region ? (region.calls_beneath ??= []) : callsOutside)).push(call);
}
