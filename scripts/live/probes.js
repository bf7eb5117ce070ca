// The doctor takes a 422 as proof of a permission. That holds only if a token without it gets a 403 first.
import { ask } from "./github.js";

/** Those of the doctor's requests that cannot succeed. */
const PROBES = {
  deployments: ["POST /deployments", { ref: "0".repeat(40), environment: "planlock", auto_merge: false }],
  issues: ["POST /issues", { title: "" }],
};

/** For the job that may not write. */
export async function sendProbes() {
  const answers = {};
  for (const [scope, request] of Object.entries(PROBES)) {
    const { status, said } = await ask(...request).catch(({ message }) => ({ said: message }));
    answers[scope] = { status, said };
  }
  return answers;
}

export const PROBE_ASSUMPTIONS = Object.keys(PROBES).map((scope) => ({
  claim: `Without \`${scope}: write\`, the doctor's probe gets a 403, and not a 404 or 422`,
  check({ answers }) {
    const { status, said = "The job `read-only` gave no answer." } = answers[scope] ?? {};
    const isRefused = status === 403 && /not accessible by/i.test(said);
    if (!isRefused && ![404, 422].includes(status)) throw new Error(said);
    return [isRefused, said];
  },
}));
