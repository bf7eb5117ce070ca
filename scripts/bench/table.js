const TARGETS = {
  planOverhead: 1.15,
  applyOverhead: 1.15,
  forecastOverhead: 1.3,
  secondPush: 0.25,
  apiCallsOneStack: 25,
  apiCallsFiftyStacks: 25,
  planRoundTrips: 16,
  applyRoundTrips: 22,
  restCallsPerPull: 28,
  restCallsTenWaiting: 50,
  pushSixtyOpen: 3,
  ledgerTwentyWriters: 45,
  discoveryVsTerragrunt: 1,
  discoveryGrowth: 12,
  historyGrowth: 12,
  renderGrowth: 12,
  renderPeakMiB: 1024,
  largeStatePeakMiB: 1024,
};

/** The figures that have a target, then those that they were worked out from. */
export function table(figures) {
  const keys = [...new Set([...Object.keys(TARGETS), ...Object.keys(figures)])].filter((key) => key in figures);
  const verdict = (key) =>
    key in TARGETS ? `${figures[key] <= TARGETS[key] ? "within" : "MISSES"} ${TARGETS[key]}` : "";
  return keys
    .map((key) => `${key.padEnd(32)}${String(figures[key]).padStart(8)}  ${verdict(key)}`.trimEnd())
    .join("\n");
}
