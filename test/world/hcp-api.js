// As much of HCP Terraform's API as the engines use when they plan and apply on their own machine.
import { createHash } from "node:crypto";
import { mayUse, roleOf } from "./roles.js";

export const ORGANIZATION = "acme";

const HEADERS = {
  "content-type": "application/vnd.api+json",
  "tfp-api-version": "2.6",
  "tfp-appname": "HCP Terraform",
};
const PAGINATION = { "current-page": 1, "total-pages": 1 };

const one = (data, status = 200) => ({ status, json: { data } });
const many = (data) => ({ json: { data, meta: { pagination: PAGINATION } } });
const refusal = (status, title, detail) => ({ status, json: { errors: [{ status: String(status), title, detail }] } });
// This is also the answer to whatever a token may not do.
const NOT_FOUND = refusal(404, "not found");

const tagsOf = (tags) => (Array.isArray(tags) ? Object.fromEntries(tags.map((key) => [key, ""])) : tags);

function describeWorkspace({ id, name, tags, executionMode, version, lock }, role) {
  const writes = mayUse(role, "POST");
  const attributes = {
    ...{ name, locked: Boolean(lock), "tag-names": Object.keys(tags), "terraform-version": version },
    ...{ "execution-mode": executionMode, operations: executionMode !== "local" },
    permissions: { "can-queue-run": writes, "can-queue-apply": writes, "can-lock": writes, "can-update": writes },
  };
  return { type: "workspaces", id, attributes };
}

function describeVersion({ id, content }, { origin }) {
  const attributes = {
    status: content ? "finalized" : "pending",
    "hosted-state-download-url": `${origin}/api/v2/state-versions/${id}/content`,
    "hosted-state-upload-url": `${origin}/upload/${id}`,
    "hosted-json-state-upload-url": `${origin}/upload/${id}/json`,
  };
  return { type: "state-versions", id, attributes };
}

function describeOutputs({ id, content }, { reveals }) {
  return Object.entries(JSON.parse(content).outputs).map(([name, { value, type, sensitive = false }], index) => ({
    ...{ type: "state-version-outputs", id: `wsout-${id}-${index}` },
    attributes: { name, sensitive, value: sensitive && !reveals ? null : value, "detailed-type": type },
  }));
}

/** Whether a workspace passes the filters of a listing. */
function fits({ name, tags }, query) {
  const keys = [...query].filter(([filter]) => /^filter\[tagged\]\[\d+\]\[key\]$/.test(filter));
  return (
    name.includes(query.get("search[name]") ?? "") &&
    (query.get("search[tags]")?.split(",") ?? []).every((tag) => tag in tags) &&
    keys.every(([filter, key]) => tags[key] === (query.get(filter.replace("[key]", "[value]")) ?? ""))
  );
}

export class HcpApi {
  workspaces = [];
  requests = [];
  runAttempts = [];
  #versions = [];
  #created = 0;

  named(name) {
    return this.workspaces.find((workspace) => workspace.name === name);
  }

  addWorkspace(name, { tags = [], executionMode = "local" } = {}) {
    this.workspaces.push({ id: `ws-${++this.#created}`, name, tags: tagsOf(tags), executionMode, version: "latest" });
    return this.workspaces.at(-1);
  }

  /** A version without content is pending, and becomes the current one when its content is uploaded. */
  addVersion(workspace, content, md5) {
    const version = { id: `sv-${this.#versions.length + 1}`, workspace, content, md5 };
    this.#versions.push(version);
    if (content) workspace.current = version;
    return version;
  }

  answer({ method, url, headers, body }) {
    const role = roleOf(headers.authorization);
    const path = url.pathname.replace("/api/v2", "");
    const reply = this.#route({ method, path, url, body, role });
    this.requests.push({ method, path, role, status: reply?.status ?? 200 });
    return reply && { ...reply, headers: HEADERS };
  }

  #route(request) {
    const { method, path, body, role } = request;
    const [, kind, id, ...rest] = path.split("/").map(decodeURIComponent);
    if (kind === "ping") return { status: 204 };
    // The address of an upload is its own credential.
    if (kind === "upload") return rest.length > 0 ? {} : this.#upload(id, body);
    if (!role) return refusal(401, "unauthorized");
    if (!mayUse(role, method)) return NOT_FOUND;

    const call = { ...request, route: [method, ...rest].join(" "), data: JSON.parse(String(body) || "{}").data };
    if (kind === "organizations") return id === ORGANIZATION ? this.#onOrganization(call, rest[1]) : NOT_FOUND;
    if (kind === "workspaces")
      return this.#onWorkspace(
        call,
        this.workspaces.find((each) => each.id === id),
      );
    if (kind === "state-versions") {
      const version = this.#versions.find((each) => each.id === id);
      return rest.length > 0 ? { body: version.content } : one(describeVersion(version, request.url));
    }
    if (kind === "state-version-outputs") {
      const version = this.#versions.find((each) => id.startsWith(`wsout-${each.id}-`));
      return one(describeOutputs(version, { reveals: true }).find((output) => output.id === id));
    }
  }

  #onOrganization({ route, method, url, data, role }, name) {
    if (route === "GET entitlement-set") {
      return one({ type: "entitlement-sets", id: "org-1", attributes: { operations: true, "state-storage": true } });
    }
    if (route === "GET workspaces") {
      const listed = this.workspaces.filter((workspace) => fits(workspace, url.searchParams));
      return many(listed.map((workspace) => describeWorkspace(workspace, role)));
    }
    if (route === "POST workspaces") {
      if (this.named(data.attributes.name)) return refusal(422, "invalid attribute", "Name has already been taken");
      const workspace = this.addWorkspace(data.attributes.name);
      addTags(
        workspace,
        [data.relationships?.tags?.data ?? [], data.relationships?.["tag-bindings"]?.data ?? []].flat(),
      );
      return one(describeWorkspace(workspace, role), 201);
    }
    if (route.startsWith(`${method} workspaces `)) return this.#onWorkspace({ route: method, role }, this.named(name));
  }

  #onWorkspace({ route, url, data, role }, workspace) {
    if (!workspace) return NOT_FOUND;
    const { name, current, lock, tags } = workspace;
    const itself = () => one(describeWorkspace(workspace, role));
    switch (route) {
      case "GET":
        return itself();
      case "PATCH":
        workspace.version = data.attributes?.["terraform-version"] ?? workspace.version;
        return itself();
      case "DELETE":
        this.workspaces.splice(this.workspaces.indexOf(workspace), 1);
        return { status: 204 };
      case "GET tag-bindings":
      case "PATCH tag-bindings":
        addTags(workspace, data ?? []);
        return many(
          Object.entries(tags).map(([key, value]) => ({ type: "tag-bindings", id: key, attributes: { key, value } })),
        );
      case "POST relationships tags":
        addTags(workspace, data);
        return { status: 204 };
      case "GET vars":
      case "GET all-vars":
        return many([]);
      case "POST actions lock":
        if (lock) return refusal(409, "conflict", "Unable to lock workspace. The workspace is already locked.");
        workspace.lock = { role };
        return itself();
      case "POST actions unlock":
      case "POST actions force-unlock":
        if (!lock) return refusal(409, "conflict", "Unable to unlock workspace. The workspace is not locked.");
        workspace.lock = undefined;
        return itself();
      case "GET current-state-version":
        return current ? one(describeVersion(current, url)) : NOT_FOUND;
      case "GET current-state-version-outputs":
        return current ? many(describeOutputs(current, { reveals: false })) : NOT_FOUND;
      case "POST state-versions":
        return this.#createVersion(workspace, data.attributes, url);
      // Every run begins with an upload of the configuration.
      case "POST configuration-versions":
        this.runAttempts.push(name);
        return refusal(422, "This mock of HCP Terraform starts no run");
    }
  }

  #createVersion(workspace, { serial, lineage, md5, state, force }, url) {
    if (!workspace.lock) return refusal(409, "conflict", "The workspace must be locked to create a state version.");
    const current = workspace.current && JSON.parse(workspace.current.content);
    if (current && !force && (lineage !== current.lineage || serial < current.serial)) {
      return refusal(409, "conflict", "The lineage or the serial does not follow the current state version.");
    }
    // Before 1.6, the engines send the state in this request.
    const version = this.addVersion(workspace, state && String(Buffer.from(state, "base64")), md5);
    return one(describeVersion(version, url), 201);
  }

  #upload(id, body) {
    const version = this.#versions.find((each) => each.id === id);
    if (createHash("md5").update(body).digest("hex") !== version.md5) return refusal(412, "The MD5 hash differs");
    version.content = String(body);
    version.workspace.current = version;
    return {};
  }
}

function addTags(workspace, resources) {
  for (const { attributes } of resources) workspace.tags[attributes.key ?? attributes.name] = attributes.value ?? "";
}
