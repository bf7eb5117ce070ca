import { allows, forbidden, OWNER, REPO } from "../model/hub.js";
import { ID_TOKEN_PATH } from "../model/id-tokens.js";
import { found, Refusal, Violation } from "../refusal.js";
import { idTokenService } from "./id-token.js";
import { complete, findOperation, problemWith } from "./openapi.js";
import { routes } from "./routes.js";
import { inVersion, versionIn } from "./versions.js";

const invalid = (problem) => new Violation(422, `Invalid request. ${problem}`);

export function parseJson(raw) {
  try {
    return raw.length > 0 ? JSON.parse(raw) : undefined;
  } catch {
    throw new Violation(400, "Problems parsing JSON");
  }
}

export function requireToken(grant) {
  if (!grant?.permissions) throw new Refusal(401, "Bad credentials");
}

function checkedQuery(operation, url) {
  const entries = [...url.searchParams].map(([name, text]) => {
    const schema = operation.query[name];
    if (!schema) throw invalid(`"${name}" is not a parameter.`);
    const value = ["integer", "boolean"].includes(schema.type) ? parseJson(text) : text;
    const problem = problemWith(schema, value);
    if (problem) throw invalid(`${name}: ${problem}`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

function checkedBody(operation, raw) {
  const body = parseJson(raw) ?? {};
  const known = operation.body?.properties ?? operation.body?.anyOf?.[0].properties ?? {};
  // GitHub ignores unknown fields, which is how a misspelt one goes unnoticed.
  const unknown = Object.keys(body).find((name) => !(name in known));
  if (unknown) throw invalid(`"${unknown}" is not a permitted key.`);
  const problem = operation.body && problemWith(operation.body, body);
  if (problem) throw invalid(problem);
  return body;
}

function pager(operation, url, query, headers) {
  return (items) => {
    const size = Math.min(query.per_page ?? 30, 100);
    const numbered = "page" in operation.query;
    const start = numbered ? ((query.page ?? 1) - 1) * size : Number(query.after ?? 0);
    const link = (rel, name, value) => {
      const target = new URL(url);
      target.searchParams.set(name, value);
      return `<${target}>; rel="${rel}"`;
    };
    if (start + size < items.length) {
      headers.link = numbered
        ? `${link("next", "page", start / size + 2)}, ${link("last", "page", Math.ceil(items.length / size))}`
        : link("next", "after", start + size);
    }
    return items.slice(start, start + size);
  };
}

function answer(hub, { operation, params }, { url, raw, grant, headers: sent }) {
  requireToken(grant);
  const version = versionIn(sent);
  const headers = hub.budgets.spend("core", operation.method !== "GET");
  found(params.org ? params.org === OWNER : `${params.owner}/${params.repo}` === REPO);
  const { needs, handle } = routes[operation.id];
  const accepted = [needs].flat();
  if (!accepted.some((need) => allows(grant, need))) throw forbidden(accepted);

  const query = checkedQuery(operation, url);
  const body = checkedBody(operation, raw);
  const [status, value] = handle({
    hub,
    params,
    query,
    body,
    grant,
    version,
    headers,
    page: pager(operation, url, query, headers),
  });
  const schema = operation.responses[status];
  if (schema === undefined && status !== 302) throw new Error(`${status} is not a documented answer`);
  if (!schema) return { status, headers };
  const json = complete(schema, value);
  const problem = problemWith(schema, json);
  if (problem) throw new Error(`The answer breaks GitHub's description: ${problem}`);
  return { status, headers, json: inVersion(version, json) };
}

export function restService(hub, request) {
  if (request.url.pathname === ID_TOKEN_PATH) return idTokenService(hub, request);
  const match = findOperation(request.method, request.url.pathname);
  return {
    kind: "rest",
    operation: match?.operation.id,
    write: request.method !== "GET",
    repeatable: request.method === "GET",
    perform() {
      if (!match) throw new Violation(404, "Not Found: unknown route");
      return answer(hub, match, request);
    },
  };
}
