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

/** For each type of backend, what says where a workspace's state is. */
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

/**
 * Names a state without revealing where it is. Undefined when the settings do not say: an unknown type,
 * or an address that comes from the environment.
 */
export function backendIdentity(
  type: string,
  settings: Record<string, unknown>,
  workspace: string,
): string | undefined {
  const get: Setting = (name, fallback = UNKNOWN) => {
    const value = name.split(".").reduce(step, settings as Fields);
    return value === null || value === "" ? fallback : asText(value);
  };
  const location = Object.hasOwn(LOCATORS, type) ? LOCATORS[type]?.(get, workspace) : undefined;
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
  return typeof from === "string" ? UNKNOWN : (field(Array.isArray(from) ? from[0] : from, name) ?? null);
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
