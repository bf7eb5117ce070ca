import { parseCodeowners } from "../../../src/core/domain/rules/codeowners.js";

test.each([
  ["*", ["a.tf", "app/.terraform.lock.hcl"], []],
  ["*.tf", ["a.tf", "app/db/a.tf"], ["a.tfvars"]],
  ["/app/", ["app/a.tf", "app/db/a.tf"], ["app", "old/app/a.tf", "apps/a.tf"]],
  ["app/", ["app/a.tf", "old/app/a.tf"], ["app"]],
  ["app/*", ["app/a.tf"], ["app/db/a.tf", "old/app/a.tf"]],
  ["/app/db", ["app/db", "app/db/a.tf"], ["app/db2/a.tf"]],
  ["**/prod", ["prod/a.tf", "a/b/prod/c/d.tf"], ["preprod/a.tf"]],
  ["/envs/*/db/", ["envs/dev/db/a.tf"], ["envs/a/b/db/a.tf"]],
  ["/my\\ app/", ["my app/a.tf"], ["my/a.tf"]],
  ["/[ab]/", ["[ab]/a.tf"], ["a/a.tf"]],
])("%s owns %j and not %j", (pattern, owned, others) => {
  const ownersOf = parseCodeowners(`${pattern} @mira`);
  expect([...owned, ...others].filter((path) => ownersOf(path).length > 0)).toEqual(owned);
});

test("the last match wins, even one without owners", () => {
  const ownersOf = parseCodeowners("# All\r\n* @Mira @acme/SRE ops@example.com # @ines\r\n\r\n/sandbox/\r\n");
  expect(ownersOf("app/a.tf")).toEqual(["user:mira", "team:acme/sre", "email:ops@example.com"]);
  expect(ownersOf("sandbox/a.tf")).toEqual([]);
});
