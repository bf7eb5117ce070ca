// Which `terraform_remote_state` reads are recognised as an upstream's, and what a forecast then lacks.
import { judgeForecast } from "../../../src/core/domain/forecast/judge.js";
import { literalOf } from "../../../src/core/domain/forecast/literals.js";
import { plannedOutputs, readOutputs, writeOutputs } from "../../../src/core/domain/forecast/planned-outputs.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { planWith, resource } from "../plan/plans.js";

const changed = (after, before = "old") => ({ actions: ["update"], before, after });
const upstreamIn = (type, config, workspace = "default", parts = { output_changes: { id: changed("new") } }) =>
  plannedOutputs(
    planWith(parts),
    { name: "net", dir: "net", workspace, backend: { type, config } },
    new Scrubber(["hunter2-hunter2"]),
  );
const reading = (...reads) => {
  const resources = reads.map((values) => ({ address: "data.terraform_remote_state.net", mode: "data", values }));
  return planWith({ prior_state: { values: { root_module: { resources } } } });
};
const GIVEN = { rewritten: true, answered: [], readsOutputsOf: [] };
const verdict = ({ on, gaps }) => [...on, ...gaps.map(({ kind }) => kind)].join();

const S3 = { bucket: "b", key: "net" };
const AZURE = { storage_account_name: "a", container_name: "c", key: "net" };

test.each([
  ["s3", { ...S3, endpoints: { s3: "http://a" } }, "default", { backend: "s3", config: S3 }, "net"],
  ["s3", S3, "default", { backend: "s3", config: { ...S3, key: "other" } }, "unread"],
  ["s3", S3, "prod", { backend: "s3", config: S3, workspace: "prod" }, "net"],
  ["s3", S3, "prod", { backend: "s3", config: S3 }, "unread"],
  ["s3", S3, "prod", { backend: "s3", config: { ...S3, key: "env:/prod/net" } }, "net"],
  ["s3", S3, "prod", { backend: "s3", config: { ...S3, workspace_key_prefix: "x" }, workspace: "prod" }, "unread"],
  [
    "gcs",
    { bucket: "b", prefix: "net/" },
    "default",
    { backend: "gcs", config: { bucket: "b", prefix: "net" } },
    "net",
  ],
  ["gcs", { bucket: "b", prefix: "net" }, "default", { backend: "gcs", config: { bucket: "b" } }, "unread"],
  ["azurerm", AZURE, "prod", { backend: "azurerm", config: { ...AZURE, key: "netenv:prod" } }, "net"],
  [
    "cloud",
    { organization: "o", workspaces: [{ tags: ["a"] }] },
    "net",
    { backend: "remote", config: { organization: "o", workspaces: { name: "net" } } },
    "net",
  ],
  [
    "http",
    { address: "http://h/net" },
    "default",
    { backend: "http", config: { address: "http://me:pw@h/net" } },
    "missed",
  ],
])("%s %j in %s, read as %j: %s", (type, config, workspace, read, expected) => {
  expect(verdict(judgeForecast(reading(read), [upstreamIn(type, config, workspace)], [], GIVEN))).toBe(expected);
});

test.each([
  ["a unit that was answered", { answered: ["net"] }, [], undefined, "net"],
  ["a unit that was not", { readsOutputsOf: ["net"] }, [], undefined, "missed"],
  ["a forecast that has failed", { readsOutputsOf: ["net"] }, [{ kind: "failed" }], undefined, "failed"],
  ["outputs that stay", { readsOutputsOf: ["net"] }, [], { resource_changes: [resource("a.b", "create")] }, ""],
  ["objects that are not read", {}, [], { resource_changes: [resource("a.b", "create")] }, "unread"],
  ["an upstream that changes nothing", {}, [], {}, ""],
])("%s", (_, given, gaps, parts, expected) => {
  expect(
    verdict(judgeForecast(reading(), [upstreamIn("s3", S3, "default", parts)], gaps, { ...GIVEN, ...given })),
  ).toBe(expected);
});

test("planned outputs keep their changes and their secrets on the way to another job", () => {
  const output_changes = {
    added: changed("x", null),
    removed: changed(null),
    never: changed(null, null),
    same: { ...changed("old"), actions: ["no-op"] },
    url: changed("db://hunter2-hunter2@host"),
  };
  const { outputs, secrets } = readOutputs(writeOutputs(upstreamIn("s3", S3, "default", { output_changes })));
  expect(outputs.map(({ name, change }) => `${name} ${change}`)).toEqual([
    "added added",
    "removed removed",
    "same none",
    "url changed",
  ]);
  expect(secrets).toEqual(["db://hunter2-hunter2@host"]);
});

test.each([
  [{ value: "${a} $${b} %{c} $5 \\b\b" }, '"\\u0024{a} \\u0024\\u0024{b} \\u0025{c} $5 \\\\b\\u0008"'],
  [{ value: { a: [1] }, type: ["map", ["set", "number"]] }, 'tomap({"a" = toset([1])})'],
  [{ value: { a: [null] }, type: ["object", { a: ["list", "bool"] }] }, '{"a" = tolist([null])}'],
  [
    { value: {}, unknown: { a: true, b: true, c: false }, wasText: { a: true } },
    '{"a" = uuid(), "b" = jsondecode(uuid())}',
  ],
])("%j is written as %s", (described, hcl) => {
  expect(literalOf({ unknown: false, ...described })).toBe(hcl);
});
