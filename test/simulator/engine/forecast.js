// What a `terraform_remote_state` gives in a forecast's scratch copy.

/** The one file of such a copy: `{ workDir, upstreams }`, with the upstream stacks as planlock describes them. */
export const ASSUMPTIONS = "assumptions.json";

/** The upstream stack whose state a reader of this prefix names. */
export function upstreamAt(upstreams, prefix) {
  const config = { bucket: "state", prefix };
  const isRead = ({ backend, workspace, settings }) =>
    backend === "gcs" &&
    workspace === "default" &&
    settings.every(({ name, value, fallback }) => (config[name] ?? fallback) === value);
  return upstreams.find(({ spellings }) => spellings.some(isRead));
}

/** The `{ value, sensitive }` of each output that is going to change, or null for one that is going. */
export const changedOutputsOf = ({ outputs }) =>
  Object.fromEntries(
    outputs
      .filter(({ change }) => change !== "none")
      .map(({ name, value, unknown, sensitive, change }) => [
        name,
        change === "removed" ? null : { value: unknown === true ? undefined : value, sensitive },
      ]),
  );
