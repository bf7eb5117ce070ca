import { isAbsolute, normalize } from "node:path/posix";
import { digestOf } from "../digest.js";
import { asText, field, isKnownText, UNKNOWN, type Fields, type Value } from "./hcl/value.js";

/** A setting by its dotted name. Without a fallback it is required. */
type Setting = (name: string, fallback?: string) => string;

const CREDENTIAL = /pass|secret(?!_suffix)|token|credential|access_key|_key_pem|(client|private|encryption)_key|sig/i;

const remote = (get: Setting, workspace: string) => {
  const name = get("workspaces.name", "") || get("workspaces.prefix", "") + workspace;
  return [get("hostname", "app.terraform.io"), get("organization"), name];
};

/** For each type of backend, the settings that say where a workspace's state is. */
const LOCATORS: Record<string, (get: Setting, workspace: string) => string[]> = {
  azurerm: (get, workspace) => [get("storage_account_name"), get("container_name"), get("key"), workspace],
  cloud: remote,
  consul: (get, workspace) => [get("address", ""), get("datacenter", ""), get("path"), workspace],
  cos: (get, workspace) => [get("bucket"), get("prefix", ""), get("key", "terraform.tfstate"), workspace],
  gcs: (get, workspace) => [get("bucket"), get("prefix", "").replace(/^\/|\/$/g, ""), workspace],
  http: (get, workspace) => [withoutCredentials(get("address")), workspace],
  kubernetes: (get, workspace) => [
    ...[get("host", ""), get("config_context", ""), get("namespace", "default"), get("secret_suffix")],
    workspace,
  ],
  // A relative path means another file in every directory.
  local: (get, workspace) => [isAbsolute(get("path")) ? normalize(get("path")) : UNKNOWN, workspace],
  oci: (get, workspace) => [get("namespace"), get("bucket"), ...prefixedKey(get, workspace, "tf-state-env")],
  oss: (get, workspace) => [get("bucket"), get("prefix", "env:"), get("key", "terraform.tfstate"), workspace],
  pg: (get, workspace) => [
    withoutCredentials(get("conn_str")),
    get("schema_name", "terraform_remote_state"),
    get("table_name", "states"),
    workspace,
  ],
  remote,
  s3: (get, workspace) => [
    withoutCredentials(get("endpoints.s3", get("endpoint", ""))),
    get("bucket"),
    ...prefixedKey(get, workspace, "env:", get("key")),
  ],
};

/** Variables that a backend takes in the place of an optional setting, or that move its state as one would. */
const VARIABLES: Record<string, Record<string, string>> = {
  consul: { CONSUL_HTTP_ADDR: "address", CONSUL_NAMESPACE: "namespace", CONSUL_PARTITION: "partition" },
  gcs: {
    GOOGLE_BACKEND_STORAGE_CUSTOM_ENDPOINT: "storage_custom_endpoint",
    GOOGLE_STORAGE_CUSTOM_ENDPOINT: "storage_custom_endpoint",
  },
  kubernetes: {
    ...{ KUBE_HOST: "host", KUBE_CTX: "config_context", KUBE_NAMESPACE: "namespace" },
    ...{ KUBE_CONFIG_PATH: "config_path", KUBE_CONFIG_PATHS: "config_paths.0" },
    KUBE_CTX_CLUSTER: "config_context_cluster",
  },
  pg: {
    ...{ PG_SCHEMA_NAME: "schema_name", PG_TABLE_NAME: "table_name" },
    ...{ PGHOST: "host", PGPORT: "port", PGDATABASE: "dbname" },
  },
};

const LOCATING = new Set(Object.values(VARIABLES).flatMap(Object.keys));

export const locatesState = (variable: string): boolean => LOCATING.has(variable);

/** Further settings that tell two states at one address apart. Where none is set, the address alone counts. */
const QUALIFIERS: Record<string, (get: Setting) => string[]> = {
  consul: (get) => [get("namespace", ""), get("partition", "")],
  gcs: (get) => [get("storage_custom_endpoint", "")],
  kubernetes: (get) => {
    const file = get("config_path", get("config_paths.0", ""));
    // A `host` identifies the cluster, whoever signs in. A relative path to a config file means another file in every
    // directory.
    return get("host", "") ? [] : [/^([/~]|$)/.test(file) ? file : UNKNOWN, get("config_context_cluster", "")];
  },
  oci: (get) => [get("region", "")],
  pg: (get) => {
    const written = get("conn_str");
    const [, host, port, dbname] = /^\w+:\/\/(?:[^/]*@)?([^/:?]*)(?::(\d+))?\/?([^?]*)/.exec(written) ?? [];
    return Object.entries({ host, port, dbname }).map(([name, inUrl]) =>
      inUrl || written.includes(`${name}=`) ? "" : get(name, ""),
    );
  },
};

/**
 * These backends keep a workspace's state under the default one's name with a suffix, which readers often write out.
 */
const SUFFIXED: Record<string, [setting: string, form: RegExp]> = {
  azurerm: ["key", /^(.+)env:([^/]+)$/],
  consul: ["path", /^(.+)-env:([^/]+)$/],
};

const entryOf = <T>(table: Record<string, T>, type: string) => (Object.hasOwn(table, type) ? table[type] : undefined);

/**
 * Names a state without revealing where it is. Undefined when the settings do not say: an unknown type,
 * or an address that comes from the environment. `env` is the stack's `backendEnv`.
 */
export function backendIdentity(
  type: string,
  settings: Record<string, unknown>,
  workspace: string,
  env: Record<string, string> = {},
): string | undefined {
  const written = settingIn(settings);
  const [setting = "", form] = entryOf(SUFFIXED, type) ?? [];
  const [, stem, suffix] = (workspace === "default" && form?.exec(written(setting))) || [];
  if (suffix && suffix !== "default") return backendIdentity(type, { ...settings, [setting]: stem }, suffix, env);

  const variables = Object.entries(entryOf(VARIABLES, type) ?? {});
  const get: Setting = (name, fallback) => {
    const [variable = ""] = variables.find(([each, meant]) => meant === name && env[each]) ?? [];
    return written(name, env[variable] ?? fallback);
  };
  const qualifiers = entryOf(QUALIFIERS, type)?.(get) ?? [];
  return identityOf(type, get, workspace, qualifiers.some(Boolean) ? qualifiers : []);
}

/** One way to write where a state is: each setting that counts, with its value, and the value that it has if left out. */
export interface Spelling {
  backend: string;
  workspace: string;
  settings: { name: string; value: string; fallback: string }[];
}

/** The usual ways in which a `terraform_remote_state` names this state. Endpoints, which often differ, are left out. */
export function spellingsOf(type: string, settings: Record<string, unknown>, workspace: string): Spelling[] {
  const written = settingIn(settings);
  const spell = (backend: string, inWorkspace: string, over: Record<string, string> = {}): Spelling => {
    const found: Spelling["settings"] = [];
    const get: Setting = (name, fallback) => {
      const value = over[name] ?? written(name, fallback);
      if (!name.startsWith("endpoint")) found.push({ name, value, fallback: fallback ?? "" });
      return value;
    };
    entryOf(LOCATORS, backend)?.(get, inWorkspace);
    return { backend, workspace: inWorkspace, settings: found };
  };

  const spellings = [spell(type === "cloud" ? "remote" : type, workspace)];
  if (workspace !== "default") {
    const inFull: Record<string, Record<string, string>> = {
      azurerm: { key: `${written("key")}env:${workspace}` },
      consul: { path: `${written("path")}-env:${workspace}` },
      local: { path: `${written("workspace_dir")}/${workspace}/terraform.tfstate` },
      remote: { "workspaces.name": remote(written, workspace).at(-1) ?? "", "workspaces.prefix": "" },
      s3: { key: prefixedKey(written, workspace, "env:").join() },
    };
    const [{ backend } = { backend: type }] = spellings;
    const over = entryOf(inFull, backend);
    if (over) spellings.push(spell(backend, "default", over));
  }
  return spellings.filter(({ settings }) => settings.length > 0 && settings.every(({ value }) => isKnownText(value)));
}

/** Variables that give a backend a setting that it cannot do without. */
const FILLERS: Record<string, Record<string, string>> = {
  cloud: { organization: "TF_CLOUD_ORGANIZATION", hostname: "TF_CLOUD_HOSTNAME" },
  http: { address: "TF_HTTP_ADDRESS" },
  pg: { conn_str: "PG_CONN_STR" },
};

/** A backend's settings, with those that it takes from the job's variables. */
export function filledFrom(
  env: Record<string, string | undefined>,
  type: string,
  settings: Record<string, unknown>,
): Record<string, unknown> {
  const missing = Object.entries(entryOf(FILLERS, type) ?? {}).filter(([name]) => !settings[name]);
  return { ...settings, ...Object.fromEntries(missing.map(([name, variable]) => [name, env[variable] ?? null])) };
}

/** The settings that a backend needs, that are not among these, and that it cannot take from a variable. */
export function lackingSettings(type: string, settings: Fields): string[] {
  const lacking: string[] = [];
  const get: Setting = (name, fallback) => {
    if (fallback === undefined && (field(settings, name) ?? "") === "") lacking.push(name);
    return "";
  };
  if (type !== "local" && !entryOf(FILLERS, type)) entryOf(LOCATORS, type)?.(get, "default");
  return lacking;
}

/** Whether a type has settings or variables that `plainIdentity` passes over. */
export const isRefined = (type: string): boolean =>
  [VARIABLES, QUALIFIERS, SUFFIXED].some((table) => Object.hasOwn(table, type));

/** A state's identity from the written address alone. It may name several states, and earlier releases lock by it. */
export const plainIdentity = (type: string, settings: Record<string, unknown>, workspace: string): string | undefined =>
  identityOf(type, settingIn(settings), workspace, []);

const settingIn =
  (settings: Record<string, unknown>): Setting =>
  (name, fallback = UNKNOWN) => {
    const value = name.split(".").reduce(step, settings as Fields);
    return value === null || value === "" ? fallback : asText(value);
  };

function identityOf(type: string, get: Setting, workspace: string, qualifiers: string[]): string | undefined {
  const location = entryOf(LOCATORS, type)?.(get, workspace).concat(qualifiers);
  if (!location?.every(isKnownText)) return undefined;
  // `cloud` and `remote` are two ways to write the same workspace.
  return `${type === "cloud" ? "remote" : type}:${digestOf(location).slice(0, 16)}`;
}

/** A `-backend-config` value without what may differ between the jobs that plan and apply: who signs in, and how. */
export function withoutSignIn(name: string, value: string): string[] {
  return CREDENTIAL.test(name) || /user|role|profile|client_|^use_(?!lockfile)/.test(name)
    ? []
    : [`${name}=${withoutCredentials(value)}`];
}

/** A nested block is recorded as an object or as a list of one. */
function step(from: Value, name: string): Value {
  if (typeof from === "string") return UNKNOWN;
  return field(Array.isArray(from) && name !== "0" ? from[0] : from, name) ?? null;
}

function prefixedKey(get: Setting, workspace: string, prefix: string, key = get("key", "terraform.tfstate")): string[] {
  return [workspace === "default" ? key : `${get("workspace_key_prefix", prefix)}/${workspace}/${key}`];
}

/** For URLs and for libpq's `name=value` lists. */
function withoutCredentials(address: string): string {
  return address
    .replace(/(?<=:\/\/)[^/]*@/, "")
    .replace(/(?:^|[?& ])(\w+)=('[^']*'|[^& ]*)/g, (pair, name: string) =>
      CREDENTIAL.test(name) || name === "user" ? "" : pair,
    );
}
