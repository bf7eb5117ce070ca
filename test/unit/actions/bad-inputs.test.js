import { afterEach, expect, test } from "@jest/globals";
import { readInputs, readMaxJobs } from "../../../src/actions/inputs.js";
import { encodeRequest } from "../../../src/core/domain/rules/job-outputs.js";

const original = process.env;
afterEach(() => (process.env = original));

function give(inputs) {
  const given = Object.entries({ "github-token": "token", ...inputs });
  process.env = Object.fromEntries(given.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]));
}

function read(action, inputs) {
  give(inputs);
  return readInputs(action);
}

test("every bad input is named at once, with the remedy", () => {
  expect(() => read("plan", { "github-token": "", engine: "pulumi", request: "{" })).toThrow(
    expect.objectContaining({
      message:
        "The input `github-token` is empty. The input `engine` must be `terraform` or `tofu`. " +
        "The input `request` is not the `request` output of a planlock action.",
      remedy: "Correct it in the workflow.",
    }),
  );
});

test("`max-jobs` ends at GitHub's limit for a matrix", () => {
  give({ "max-jobs": "256" });
  expect(readMaxJobs()).toBe(256);
  give({ "max-jobs": "257" });
  expect(readMaxJobs).toThrow(/`max-jobs`.*256/);
});

test("an engine's full name, blank lines and CRLF are not mistakes", () => {
  expect(read("root", { engine: "OpenTofu", "var-files": "a.tfvars\r\n\r\n  b.tfvars\n" })).toMatchObject({
    engine: "tofu",
    "var-files": ["a.tfvars", "b.tfvars"],
    workspace: undefined,
  });
});

test.each(["ghp_", "gho_", "ghu_", "github_pat_"])("a person's token, which starts with %s, is refused", (prefix) => {
  expect(() => read("root", { "github-token": `${prefix}example` })).toThrow("`github-token` is a person's token");
  expect(read("root", { "github-token": "ghs_example", "modules-token": `${prefix}example` })).toBeDefined();
});

test("a `request` is read in base64, and as the JSON of an earlier release", () => {
  const request = { kind: "sweep", actor: "mira" };
  for (const text of [encodeRequest(request), JSON.stringify(request)])
    expect(read("plan", { request: text }).request).toEqual(request);
});
