// Which changes every plan has, because of `timestamp()` or `uuid()`, and which only look like them.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { readPlanSource } from "../../../src/core/adapters/plan-source/read-plan-source.js";
import { differences } from "../../../src/core/domain/plan/fingerprint.js";
import { parsePlan } from "../../../src/core/domain/plan/json/parse.js";
import { recurringIn } from "../../../src/core/domain/plan/recurring/recurring.js";
import { printOf } from "./print.js";
import { inRoot, onEachEngine } from "./root.js";

const data = (name, body) => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const trigger = (name, value) => data(name, `triggers_replace = ${value}`);
const server = (name, body) => `resource "cloud_server" "${name}" {\nname = "${name}"\n${body}\n}\n`;
const after = (name) => `lifecycle {\nreplace_triggered_by = [${name}]\n}`;
const running = (command, when = "create") => `provisioner "local-exec" {\nwhen = ${when}\ncommand = "${command}"\n}`;

/** Every object changes in each plan. The same code with another `version` changes those that use it for real. */
const files = (version) => ({
  "main.tf": [
    `locals {\nnow = timestamp()\nversion = "${version}"\nboth = { at = uuid(), version = local.version }\n}\n`,
    `variable "version_" {\ndefault = "${version}"\n}\nvariable "force" {\ndefault = true\n}\n`,
    trigger("plain", "timestamp()"),
    trigger("field", "local.both.at"),
    trigger("formatted", 'md5(formatdate("YYYY-MM-DD hh:mm:ss", local.now))'),
    trigger("forced", 'var.force ? timestamp() : "never"'),
    trigger("list", "[uuid(), local.version]"),
    trigger("map", "local.both"),
    trigger("text", '"${local.now}-${var.version_}"'),
    trigger("hashed_code", 'md5("${local.now}-${local.version}")'),
    trigger("hashed_value", 'md5("${local.now}-${var.version_}")'),
    data("input", "triggers_replace = uuid()\ninput = local.version"),
    data("updated", "input = uuid()"),
    data("each", 'for_each = toset(["a"])\ntriggers_replace = "${each.key}-${uuid()}"'),
    data(
      "parting",
      `triggers_replace = { at = uuid() }\n${running("echo ${self.id} ${self.triggers_replace.at}", "destroy")}`,
    ),
    data("command", `triggers_replace = uuid()\n${running("echo ${local.version}")}`),
    trigger("follows", "terraform_data.plain.id"),
    trigger("follows_map", "terraform_data.map.id"),
    server("triggered", after("terraform_data.follows")),
    server("sized", `size = length(local.version)\n${after("terraform_data.plain")}`),
    trigger("plan_time", '"at ${plantimestamp()}"'),
    trigger("plan_time_text", '"${local.version} ${plantimestamp()}"'),
    server("tagged", "tags = { at = timestamp() }"),
    'data "cloud_lookup" "late" {\nkey = "late"\ndepends_on = [terraform_data.plain]\n}\n',
    data("reads", "input = data.cloud_lookup.late.value"),
    'module "m" {\nsource = "./m"\nstamp = { at = local.now }\n}\n',
    'output "id" {\nvalue = module.m.id\n}\n',
  ].join(""),
  "json.tf.json": JSON.stringify({ resource: { terraform_data: { json: { triggers_replace: "at ${timestamp()}" } } } }),
  "m/main.tf": `variable "stamp" {}\n${trigger("inner", "var.stamp.at")}output "id" {\nvalue = terraform_data.inner.id\n}\n`,
});

const short = (address) => address.replace(/^(terraform_data|cloud_server)\./, "");

async function plan(root, file, ...layers) {
  // Within the second of the last apply, `plantimestamp()` would be no change.
  await setTimeout(1000);
  await root.plan(file, ...layers);
  const shown = parsePlan(await root.show(file));
  const { changes } = recurringIn(shown, await readPlanSource(join(root.dir, file), root.dir));
  const print = await printOf(root, file);
  const hiding = (hides) =>
    print.entries.flatMap(({ address }) => (changes.get(address) === hides ? short(address) : [])).sort();
  return { print, real: hiding(undefined), code: hiding("code"), values: hiding("values") };
}

onEachEngine((engine) => {
  test("they are told from real changes, and are the same after every apply", () =>
    inRoot(engine, async (root) => {
      await root.apply(files("v1"));
      const first = await plan(root, "first", files("v1"));
      expect(first.print.entries).toHaveLength(26);
      expect(first).toMatchObject({ real: [], code: ["hashed_code", "reads"], values: ["hashed_value"] });

      await root.apply(files("v1"));
      const second = await plan(root, "second", files("v1"));
      expect(differences(second.print, [first.print, first.print])).toEqual([]);
      expect(second.print.digest).toBe(first.print.digest);
      expect(second.print.exact).not.toBe(first.print.exact);

      const edited = await plan(root, "edited", files("v10"));
      expect(edited.real).toEqual(["follows_map", "input", "list", "map", "plan_time_text", "sized", "text"]);
      expect(
        differences(edited.print, [first.print])
          .map(({ address }) => short(address))
          .sort(),
      ).toEqual([
        "command",
        "field",
        "follows_map",
        "hashed_code",
        "hashed_value",
        "input",
        "list",
        "map",
        "plan_time_text",
        "sized",
        "text",
      ]);
      // As in a train, of which one rider makes the edit.
      expect(differences(edited.print, [first.print, edited.print]).map(({ kind }) => kind)).toEqual([]);
      expect(differences(second.print, [first.print, edited.print])).not.toEqual([]);

      root.cloud.servers["home/triggered"].size = 4;
      root.cloud.servers["home/tagged"].tags.owner = "someone";
      await root.succeed("taint", "terraform_data.field");
      expect((await plan(root, "drifted", files("v1"))).real).toEqual(["field", "tagged", "triggered"]);
    }));

  test("one that no reviewed plan has passes only if it reaches nothing outside the state", () =>
    inRoot(engine, async (root) => {
      const none = await plan(root, "none", { "main.tf": "" });
      const all = {
        "main.tf":
          trigger("idle", "uuid()") +
          data("command", `triggers_replace = uuid()\n${running("true")}`) +
          server("real", after("terraform_data.idle")),
      };
      await root.apply(all);
      const { print } = await plan(root, "all", all);
      expect(differences(print, [none.print]).map(({ address }) => short(address))).toEqual(["real", "command"]);
      expect(differences(none.print, [print])).toEqual([]);
    }));
});
