profilePanel({ id: "findings", title: "Findings" }, () => {
  if (!profile.findings.length) return null;
  const describe = ({ rule, region, other_regions, gain_ns, evidence, advice }) => html("li", {},
    html("p", {}, html("strong", {}, inWords(rule)),
      region != null && [" in ", regionLink(profile.regions[region])],
      other_regions > 0 && (region != null ? ` and ${asCount(other_regions)} more` : `, also in ${asCount(other_regions)} regions`),
      gain_ns != null && `: could gain ${asTime(gain_ns)} (${asPercent(shareOf(gain_ns))})`),
    html("p", {}, evidence),
    hint(`Try: ${advice}`));
  return [html("ol", {}, profile.findings.map(describe)), hint("Gains are estimates.")];
});
