import { readReport } from "../../../src/core/domain/plan/reports/read.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";

export const SECRET = 'hunter2"pass';
const FILES = ["app", "app/main.tf", "app/my file.tf", "app/sub/x.tf", "modules/db/main.tf", "app/.terraform/m/a.tf"];

/** Reads what a step of the stack `app` printed. Anything but text is printed as JSON. */
export function read(format, printed, { outcome = "succeeded", ...reading } = {}) {
  const output = typeof printed === "string" ? printed : JSON.stringify(printed);
  return readReport(
    { format, title: "tool", output, outcome },
    {
      checkout: { root: "/work/repo", dir: "app", has: (path) => FILES.includes(path) },
      ...{ changedTypes: [], addressesOnly: false, scrub: (text) => new Scrubber([SECRET]).scrub(text) },
      ...reading,
    },
  );
}

export const estimate = (change, project, more) => ({
  ...{ version: "0.2", currency: "USD", diffTotalMonthlyCost: change },
  ...{ projects: [{ metadata: {}, ...project }], ...more },
});

export const scan = (results, run) => ({
  version: "2.1.0",
  runs: [{ tool: { driver: { name: "t" } }, results, ...run }],
});

export const resultAt = (artifactLocation, region, more) => ({
  ...{ ruleId: "R1", message: { text: "Too open" } },
  ...{ locations: [{ physicalLocation: { artifactLocation, region } }], ...more },
});

export const usd = (change) => ({ kind: "known", currency: "USD", change });
export const unknown = (why) => ({ kind: "unknown", why });
