// Stands in for Octokit and its plugins. Each call goes straight to the fake GitHub's own handler, without HTTP.
import { allows, forbidden } from "../../fake-github/model/hub.js";
import { Refusal, Violation } from "../../fake-github/refusal.js";
import { description } from "../../fake-github/rest/description.js";
import { routes } from "../../fake-github/rest/routes.js";
import { inVersion, versionIn } from "../../fake-github/rest/versions.js";
import { execute } from "../../fake-github/services/graphql-executor.js";
import { machine } from "./current.js";
import { notModelled } from "./not-modelled.js";

/** As many as the retry plugin makes. */
const RETRIES = 3;

const OPERATIONS = new Map(description().operations.map((operation) => [operation.id, operation]));
const kebab = (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const withoutUndefined = (values) => JSON.parse(JSON.stringify(values));

function perform(job, { token, version }, { id, method, path }, given, paged) {
  const { hub, workflows } = job.world;
  const grant = hub.tokens.get(token);
  const headers = hub.budgets.spend("core", method !== "GET");
  const needs = [routes[id].needs].flat();
  if (!needs.some((need) => allows(grant, need))) throw forbidden(needs);

  const inPath = ([name]) => path.includes(`{${name}}`);
  const params = Object.fromEntries(Object.entries(given).filter(inPath));
  const body = withoutUndefined(Object.fromEntries(Object.entries(given).filter((entry) => !inPath(entry))));
  const page = (items) => (paged ? items : items.slice(0, body.per_page ?? 30));
  const handle = (changed) =>
    routes[id].handle({ hub, params: { ...params, ...changed }, query: body, body, grant, version, headers, page });
  const [status, data] = id === "actions/create-workflow-dispatch" ? workflows.dispatch(params, handle) : handle();
  return { status, data: inVersion(version, data), headers };
}

function failureOf(error, { hub }) {
  if (error instanceof Violation) hub.violations.push(error.message);
  if (!(error instanceof Refusal)) return error;
  return Object.assign(new Error(error.message), { status: error.status, response: { headers: error.headers ?? {} } });
}

/** Every list comes as one page. */
async function* pages(call, given) {
  const { data } = await call(given, true);
  yield { data: Array.isArray(data) ? data : Object.values(data).find(Array.isArray) };
}

async function paginate(call, given, map = ({ data }) => data) {
  for await (const page of pages(call, given)) return map(page, () => {});
}

export function getOctokit(token) {
  const { job } = machine;
  const [onReply, onError] = [[], []];
  const headers = {};

  async function request(operation, { request: options, ...given }, effect) {
    const call = { operation: operation.id, write: operation.method !== "GET" };
    if (call.write) job.world.judge.sent(operation.id, JSON.stringify(given));
    for (let retries = options?.retries ?? RETRIES; ; retries--) {
      try {
        const reply = await job.call(call, () => {
          const made = effect(given);
          // People see a write even if its job never hears the reply.
          if (call.write) job.world.judge.wrote(job, operation.id, given, made.data);
          return made;
        });
        for (const hook of onReply) hook({ headers: {}, ...reply });
        return reply;
      } catch (thrown) {
        const error = failureOf(thrown, job.world);
        if (error.status >= 500 && retries > 0) continue;
        for (const hook of onError) hook(error, { method: operation.method, url: operation.path });
        throw error;
      }
    }
  }

  function method(group, name) {
    const operation = OPERATIONS.get(`${group}/${kebab(name)}`) ?? notModelled(`the call ${group}.${name}`);
    return (given, paged) =>
      request(operation, given, (sent) => perform(job, { token, version: versionIn(headers) }, operation, sent, paged));
  }

  async function graphql(query, variables) {
    const { hub } = job.world;
    const effect = () => {
      hub.budgets.spend("graphql");
      return execute(hub, hub.tokens.get(token), { query, variables });
    };
    const { data, errors } = await request({ id: "graphql", method: "GET", path: "/graphql" }, {}, effect);
    if (errors) throw Object.assign(new Error(errors[0].message), { errors });
    return data;
  }

  return {
    rest: new Proxy({}, { get: (_, group) => new Proxy({}, { get: (__, name) => method(group, name) }) }),
    paginate: Object.assign(paginate, { iterator: pages }),
    graphql: Object.assign(graphql, { paginate: graphql }),
    hook: {
      before: (_, hook) => hook({ headers }),
      after: (_, hook) => onReply.push(hook),
      error: (_, hook) => onError.push(hook),
    },
  };
}

export const [retry, throttling, paginateGraphQL] = [];
/** Bottleneck, which only paces real requests. */
export default { Group: class {} };
