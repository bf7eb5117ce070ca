import { expect, test } from "@jest/globals";
import { versionsUsed } from "../../../src/core/domain/plan/versions-used.js";

test.each([
  [{ source: "registry.opentofu.org/acme/vpc/aws", version: "5.1.0" }, ["acme/vpc/aws 5.1.0"]],
  [{ source: "git::https://bot:hunter2@example.com/net.git//vpc?ref=v2&sshkey=KEY" }, ["example.com/net.git//vpc v2"]],
  [{ source: "git@example.com:acme/net.git?ref=v3" }, ["example.com:acme/net.git v3"]],
  [{ source: "tfr:///acme/vpc/aws?version=5.1.0" }, ["acme/vpc/aws 5.1.0"]],
  [{ source: "../modules/net" }, []],
])("%j", (module, expected) => {
  const used = versionsUsed({ name: "tofu", version: "1.11.5" }, "", [module, module]);
  expect(used.map(({ name, version }) => `${name} ${version}`)).toEqual(["tofu 1.11.5", ...expected]);
});
