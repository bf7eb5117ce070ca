import { differences } from "../../../src/core/domain/plan/fingerprint.js";
import { about, block, brief, grant, layer, local } from "./cases/layers.js";
import { encryptionFile } from "../../world/encryption.js";
import { printOf } from "./print.js";
import { inRoot, onEachEngine } from "./root.js";

const ENCRYPTION = {
  "encryption.tf": encryptionFile(["plan"]),
};

const CASES = {
  source: { change: { grant: grant("local.@role"), role: local("role", '"reader"') } },
  data: {
    change: {
      grant: grant("data.cloud_lookup.@role.value"),
      role: block('data "cloud_lookup" "@role"', 'key = "role"'),
    },
  },
};
const CHANGE = { ...ENCRYPTION, ...layer(CASES, "change", { wrapped: true }) };
const EDIT = layer({ source: { edit: { role: local("role", '"admin"') } } }, "edit", { wrapped: true });

onEachEngine(
  (engine) => {
    test("an encrypted plan has a fingerprint, which sees what hides behind an unknown", () =>
      inRoot(engine, async (root) => {
        await root.plan("reviewed", CHANGE);
        expect(JSON.parse(root.read("reviewed"))).toHaveProperty("encrypted_data");
        const reviewed = await printOf(root, "reviewed");

        await root.plan("again", CHANGE);
        expect(await printOf(root, "again")).toEqual(reviewed);
        expect((await root.compare(["reviewed"], "again")).code).toBe(0);

        root.cloud.lookups.role = "admin";
        await root.plan("edited", CHANGE, EDIT);
        const found = differences(await printOf(root, "edited"), [reviewed]).map(brief);
        expect(about("source", found)).toEqual(["changed terraform_data.grant <local.role>"]);
        expect(about("data", found)).toEqual(["changed terraform_data.grant <data.cloud_lookup.role.value>"]);
      }));

    test("`compare` cannot read an encrypted plan's source, so it requires the source to be untouched", () =>
      inRoot(engine, async (root) => {
        await root.plan("reviewed", CHANGE);
        await root.plan("edited", CHANGE, EDIT);
        const { code, stderr } = await root.compare(["reviewed"], "edited");
        expect(code).toBe(2);
        expect(stderr).toContain("taken as changed: `source__/source__role.tf`");
      }));
  },
  ["tofu"],
);
