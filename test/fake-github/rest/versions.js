// The REST API's versions. The description is of the first, and marks what the second removes.
import { Violation } from "../refusal.js";

export const FIRST_VERSION = "2022-11-28";
const VERSIONS = [FIRST_VERSION, "2026-03-10"];
const REMOVED = ["merge_commit_sha", "assignee", "has_downloads", "use_squash_pr_title_as_default", "master_branch"];

export function versionIn({ "x-github-api-version": version = FIRST_VERSION }) {
  if (!VERSIONS.includes(version)) throw new Violation(400, `The version ${version} is not supported.`);
  return version;
}

/** An answer's object, or each in its list, as that version gives it. */
export function inVersion(version, value) {
  if (version === FIRST_VERSION || typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => inVersion(version, each));
  return Object.fromEntries(Object.entries(value).filter(([name]) => !REMOVED.includes(name)));
}
