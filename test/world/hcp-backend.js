import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { locateTools } from "../../scripts/tools/locate.js";
import { attributeLines } from "./hcl.js";
import { HcpApi, ORGANIZATION } from "./hcp-api.js";
import { credentialOf } from "./roles.js";
import { serve } from "./serve.js";

const HOSTNAME = "hcp.localhost";

/** The usual CLI configuration, and a `host` block in the place of service discovery, which would need TLS. */
function cliConfiguration(url) {
  const { providers } = locateTools();
  const services = ["tfe.v2", "tfe.v2.1", "tfe.v2.2", "state.v2"].map((id) => `    "${id}" = "${url}/api/v2/"\n`);
  const host = `host "${HOSTNAME}" {\n  services = {\n${services.join("")}  }\n}\n`;
  return (providers ? readFileSync(providers, "utf8") : "") + host;
}

/** One organization of HCP Terraform. A state's name is that of its workspace. */
export class HcpBackend {
  type = "remote";
  #api = new HcpApi();
  #server;
  #configuration;
  /** `{ method, path, role, status }` of each request, oldest first. */
  requests = this.#api.requests;
  /** The workspace's name, for each attempt to start a run in HCP Terraform. All of them are refused. */
  runAttempts = this.#api.runAttempts;

  static async start({ dir, violations }) {
    const backend = new HcpBackend();
    backend.#server = await serve(violations, (request) => backend.#api.answer(request));
    backend.#configuration = join(dir, "hcp.tfrc");
    writeFileSync(backend.#configuration, cliConfiguration(backend.#server.url));
    backend.env = backend.envOf("writer");
    return backend;
  }

  envOf(role) {
    return { TF_CLI_CONFIG_FILE: this.#configuration, TF_TOKEN_hcp_localhost: credentialOf(role) };
  }

  settings(name) {
    return { hostname: HOSTNAME, organization: ORGANIZATION, workspaces: { name } };
  }

  /** A `cloud` block, or the `remote` backend if `type` says so. Without `workspaces`, TF_WORKSPACE chooses. */
  block(name, { type = "cloud", ...settings } = {}) {
    const { workspaces, ...rest } = { ...this.settings(name), ...settings };
    const within = workspaces && `\n    workspaces {\n${attributeLines(workspaces, 6)}    }\n`;
    const header = type === "cloud" ? "cloud" : `backend "${type}"`;
    return `terraform {\n  ${header} {\n${attributeLines(rest, 4)}${within ?? ""}  }\n}\n`;
  }

  /** `tags` is a list of names, or an object of keys and values. */
  addWorkspace(name, { tags, executionMode } = {}) {
    this.#api.addWorkspace(name, { tags, executionMode });
  }

  get workspaces() {
    return this.#api.workspaces.map(({ name }) => name).sort();
  }

  read(name) {
    const content = this.#api.named(name)?.current?.content;
    return content && JSON.parse(content);
  }

  write(name, state) {
    const workspace = this.#api.named(name) ?? this.#api.addWorkspace(name);
    this.#api.addVersion(workspace, JSON.stringify(state));
  }

  lockOf(name) {
    return this.#api.named(name)?.lock;
  }

  close() {
    this.#server.close();
  }
}
