import { unzip } from "../fake-github/model/artifact.js";

/** JSON escapes quotes and newlines, which would hide a secret that has them from a plain search. */
function withDecodedStrings(text) {
  const found = [text];
  try {
    JSON.parse(text, (key, value) => (typeof value === "string" && found.push(value), value));
  } catch {
    // Not JSON, so there is nothing to decode.
  }
  return found;
}

function pushedCommits({ repository, pushed }) {
  if (pushed.length === 0) return "";
  return repository.git(["log", "--stdin", "--patch", "--text", "--format=fuller"], { input: pushed.join("\n") });
}

export function everythingSent(hub, runs) {
  const requests = hub.calls.filter(({ kind }) => kind !== "state");
  const uploads = hub.artifacts.flatMap(({ uploaded }) => (uploaded ? Object.entries(unzip(uploaded)) : []));
  const steps = runs.flatMap((run) => run.steps);
  return [
    ...requests.flatMap(({ path, query, body }) => [path + query, body]),
    ...uploads.flat().map(String),
    ...steps.flatMap(({ log, outputs, stepSummary }) => [log, stepSummary, ...Object.values(outputs)]),
    pushedCommits(hub),
  ]
    .flatMap(withDecodedStrings)
    .join("\n");
}
