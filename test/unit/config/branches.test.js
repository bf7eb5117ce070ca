import fc from "fast-check";
import { branchTags, checkDestination, isDestination } from "../../../src/core/domain/config/branches.js";
import { parse, yaml } from "./files.js";

const gitflow = parse(yaml`
  destination_branches:
    - { branch: main, source_branches: [staging, "hotfix/*"] }
    - { branch: staging, source_branches: [dev] }
    - { branch: dev, source_branches: ["*", "!main", "!staging"] }
`);

const check = (config, head, base) => checkDestination(config, { head, base, defaultBranch: "main" });
const withSources = (sources) => parse(`destination_branches: [{ branch: main, source_branches: ${sources} }]`);

test.each([
  ["feature/x", "dev"],
  ["dev", "staging"],
  ["staging", "main"],
  ["hotfix/db/urgent", "main"],
  ["HotFix/x", "MAIN"],
  ["hotfix/x", "dev"],
])("Gitflow allows %s into %s", (head, base) => {
  expect(check(gitflow, head, base)).toEqual({ kind: "allowed" });
});

test.each([
  [
    "dev",
    "main",
    "forbidden",
    "`dev` may not be merged into `main`, which takes pull requests only from `staging` or `hotfix/*`.",
  ],
  [
    "main",
    "dev",
    "forbidden",
    "`main` may not be merged into `dev`, which takes pull requests from any branch, but not from `main` or `staging`.",
  ],
  [
    "x",
    "develop",
    "not-a-destination",
    "Only pull requests into `main`, `staging` or `dev` are planned, not into `develop`.",
  ],
])("Gitflow refuses %s into %s, and says what is allowed", (head, base, kind, reason) => {
  expect(check(gitflow, head, base)).toEqual({ kind, reason });
});

test("without a list, the default branch is the only destination", () => {
  expect(["main", "dev"].filter((branch) => isDestination(parse(""), branch, "main"))).toEqual(["main"]);
});

test("a list replaces the default branch", () => {
  const config = parse("destination_branches: [release/*]");
  expect(["main", "release/1"].filter((branch) => isDestination(config, branch, "main"))).toEqual(["release/1"]);
});

test("the first entry for a destination decides", () => {
  const config = parse(`destination_branches: [{ branch: main, source_branches: [dev] }, "*"]`);
  expect([check(config, "x", "main").kind, check(config, "x", "other").kind]).toEqual(["forbidden", "allowed"]);
});

test("a list of exclusions allows the rest, and an empty list nothing", () => {
  expect(check(withSources('["!dev"]'), "x", "main").kind).toBe("allowed");
  expect(check(withSources('["!dev"]'), "dev", "main").kind).toBe("forbidden");
  expect(check(withSources("[]"), "x", "main").reason).toContain("takes no pull requests");
});

test("`*` is the only wildcard, and a pattern covers the whole name", () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(word("a./**"), word("aab./"), (pattern, branch) => {
      const expected = new RegExp(`^${pattern.replaceAll(".", "\\.").replaceAll("*", ".*")}$`).test(branch);
      return isDestination(parse(`destination_branches: ["${pattern}"]`), branch, "main") === expected;
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("each family gives one tag, from the first label in sorted order", () => {
  const config = parse(yaml`
    tags:
      dest_branch: { production: "^main$", any: "" }
      branch: { hotfix: "^hotfix/" }
  `);
  expect(branchTags(config, { base: "main", head: "hotfix/x" })).toEqual(["dest_branch:any", "branch:hotfix"]);
  expect(branchTags(config, { base: "hotfix/x", head: "main" })).toEqual(["dest_branch:any"]);
});
