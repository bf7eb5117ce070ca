import { expect, test } from "@jest/globals";
import { classOf, driftIn, withRefreshAsChanges } from "../../../src/core/domain/plan/drift.js";
import { parsePlan } from "../../../src/core/domain/plan/json/parse.js";
import { secretsIn } from "../../../src/core/domain/plan/secrets.js";
import { summarise } from "../../../src/core/domain/plan/summary.js";
import { ignoreSnippet } from "../../../src/core/domain/render/drift-remedies.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { inRoot, onEachEngine } from "../fingerprints/root.js";
import { server } from "./servers.js";

async function read(root, { flags = [], addressesOnly = false } = {}) {
  await root.succeed("plan", ...flags, "-out=plan");
  const plan = withRefreshAsChanges(parsePlan(await root.show("plan")), flags);
  const [scrubber, refreshOnly] = [new Scrubber(secretsIn(plan)), flags.length > 0];
  const [drift, summary] = [driftIn(plan, { scrubber, refreshOnly, addressesOnly }), summarise(plan, scrubber)];
  return { drift, summary, kind: classOf(summary, drift, refreshOnly) };
}

const shown = ({ kind, text }) => text ?? kind;
const linesOf = ({ objects }) =>
  objects.flatMap(({ address, kind, action, attributes }) =>
    kind === "deleted"
      ? `${address} deleted, ${action}`
      : attributes.map(
          ({ path, declared, live, forces }) =>
            `${address}.${path} ${shown(declared)} ${shown(live)}${forces ? " forces" : ""}`,
        ),
  );

const NAMES = ["updated", "replaced", "gone", "noise", "pending", "both", "agreed", "secret"];
const code = (sizes = {}) => ({
  "main.tf": [
    ...NAMES.map((name) => server(name, { zone: "a", size: sizes[name] ?? 1, token: "abc" })),
    server("ignored", { size: 1 }, "  lifecycle { ignore_changes = [size] }\n"),
  ].join(""),
});

const KNOCK_ON = {
  "main.tf": `
    variable "secret" {
      sensitive = true
      default   = "declared-tag"
    }
    resource "cloud_server" "a" {
      count = 2
      name  = "a\${count.index}"
      tags  = { key = var.secret, "cost centre" = "one" }
      ports = [var.secret, "80"]
    }
    resource "cloud_server" "b" { name = "b" }
    resource "terraform_data" "c" { input = cloud_server.b.etag }
  `,
};

onEachEngine((engine) => {
  test("one normal plan tells outside changes from noise and from unapplied code", () =>
    inRoot(engine, async (root) => {
      const live = (name) => root.cloud.servers[`home/${name}`];
      await root.apply(code());
      live("noise").etag = "moved";
      live("ignored").size = 7;
      expect(await read(root)).toMatchObject({ kind: "clean", drift: undefined });
      expect(linesOf((await read(root, { flags: ["-refresh-only"] })).drift)).toEqual([
        "cloud_server.ignored.size 1 7",
        'cloud_server.noise.etag "v+" "moved"',
      ]);

      await root.checkOut(code({ pending: 2, agreed: 2 }));
      live("agreed").size = 2;
      live("pending").etag = "moved";
      expect(await read(root)).toMatchObject({ kind: "unapplied", drift: undefined });

      await root.checkOut(code({ pending: 2, agreed: 2, both: 2 }));
      live("updated").size = 5;
      live("replaced").zone = "b";
      live("both").size = 9;
      live("secret").token = "xyz";
      delete root.cloud.servers["home/gone"];
      const { kind, drift } = await read(root);
      expect([kind, ...linesOf(drift)]).toEqual([
        "drifted",
        "cloud_server.both.size 2 9",
        "cloud_server.gone deleted, create",
        'cloud_server.replaced.zone "a" "b" forces',
        "cloud_server.secret.token sensitive sensitive",
        "cloud_server.updated.size 1 5",
      ]);
      const refresh = await read(root, { flags: ["-refresh-only"], addressesOnly: true });
      expect(refresh.summary.counts).toMatchObject({ forget: 1, delete: 0, replace: 0 });
      expect(JSON.stringify(refresh.drift)).not.toContain('"text"');
    }));

  test("a knock-on change names its cause, secrets stay masked, and the snippet silences the drift", () =>
    inRoot(engine, async (root) => {
      await root.apply(KNOCK_ON);
      root.cloud.servers["home/b"].etag = "moved";
      expect(await read(root)).toMatchObject({
        kind: "drifted",
        drift: { objects: [], causes: ["cloud_server.b.etag"] },
      });

      root.cloud.servers["home/b"].etag = "v+";
      Object.assign(root.cloud.servers["home/a1"], {
        tags: { key: "live-tag", "cost centre": "two" },
        ports: ["live-port"],
      });
      const { drift } = await read(root);
      expect(linesOf(drift)).toEqual([
        "cloud_server.a[1].ports sensitive sensitive",
        'cloud_server.a[1].tags["cost centre"] "one" "two"',
        "cloud_server.a[1].tags.key sensitive sensitive",
      ]);

      await root.checkOut({ "main.tf": KNOCK_ON["main.tf"].replace("count = 2", `$&\n${ignoreSnippet(drift)}`) });
      expect((await read(root)).kind).toBe("clean");
    }));
});
