// Stacks of the test provider `cloud`, whose servers a test can change behind the engine's back.
import { randomUUID } from "node:crypto";
import { startCloud } from "../fingerprints/provider/cloud.js";

const BLANK = { zone: null, size: null, tags: null, ports: null, token: null, password: null };

/** A resource block as `fmt` leaves it. `more` is further text for its body. */
export function server(name, settings, more = "") {
  const entries = Object.entries({ name, ...settings });
  const width = Math.max(...entries.map(([key]) => key.length));
  const lines = entries.map(([key, value]) => `  ${key.padEnd(width)} = ${JSON.stringify(value)}\n`);
  return `resource "cloud_server" "${name}" {\n${lines.join("")}${more}}\n`;
}

/** `stacks` has each stack's servers by name, and each server's settings. */
export const filesOf = (world, stacks) =>
  Object.fromEntries(
    Object.entries(stacks).flatMap(([stack, servers]) => [
      [`${stack}/backend.tf`, world.backend(stack)],
      ...Object.entries(servers).map(([name, settings]) => [`${stack}/${name}.tf`, server(name, settings)]),
    ]),
  );

/** Gives the world a cloud and states as applying `stacks` would leave them. `use` gets the live servers by name. */
export async function withServers(world, stacks, use) {
  const cloud = await startCloud();
  Object.assign(world.defaults.env, cloud.env);
  const host = world.engine === "tofu" ? "registry.opentofu.org" : "registry.terraform.io";
  for (const [stack, servers] of Object.entries(stacks)) {
    const resources = Object.entries(servers).map(([name, settings]) => {
      const attributes = { ...BLANK, id: `home/${name}/${settings.zone ?? null}`, etag: "v1", name, ...settings };
      cloud.servers[`home/${name}`] = { ...attributes };
      const provider = `provider["${host}/hashicorp/cloud"]`;
      return { mode: "managed", type: "cloud_server", name, provider, instances: [{ schema_version: 0, attributes }] };
    });
    const header = { version: 4, terraform_version: "1.6.0", serial: 1, lineage: randomUUID(), outputs: {} };
    world.stateBackend.write(stack, { ...header, resources });
  }
  try {
    return await use((name) => cloud.servers[`home/${name}`], cloud);
  } finally {
    cloud.close();
  }
}

/** What examples/drift.yml grants. */
const PERMISSIONS = {
  ...{ actions: "read", deployments: "read" },
  ...{ checks: "none", statuses: "none", "pull-requests": "none", "id-token": "none" },
};

/** Runs the scheduled check, and drops the events before it. */
export function check(world, inputs = {}, options = {}) {
  world.schedule();
  return world.last({ action: "drift-check", inputs, permissions: PERMISSIONS, ...options });
}

export const issueFor = (world, stack) =>
  world.issues.find(({ body }) => body.includes(`holder-${encodeURIComponent(`drift:main:${stack}`)} `));

export const commandIn = (issue) => /`(planlock apply [0-9a-f]{8})`/.exec(issue.body)?.[1];
