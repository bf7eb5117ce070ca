import * as z from "zod";
import { credentialsIn } from "../credentials.js";
import { names, quote } from "../text/quoting.js";
import type { Plan } from "./json/parse.js";

interface Module {
  module_calls: Record<string, { source: string; version_constraint?: string; module: Module }>;
}
const Module: z.ZodType<Module> = z.lazy(() =>
  z.object({
    module_calls: z
      .record(
        z.string(),
        z.object({ source: z.string(), version_constraint: z.string().optional(), module: Module.prefault({}) }),
      )
      .default({}),
  }),
);

const Configuration = z.object({
  provider_config: z
    .record(z.string(), z.object({ full_name: z.string().optional(), version_constraint: z.string().optional() }))
    .default({}),
  root_module: Module.prefault({}),
});

const isExact = (constraint = "") => constraint.split(",").some((part) => /^\s*=?\s*v?\d+\.\d+\.\d+\S*\s*$/.test(part));
const isLocal = (source: string) => /^\.\.?[/\\]/.test(source);
const isGit = (source: string) => /^(git::|git@|github\.com\/|bitbucket\.org\/)/.test(source);
const isRegistry = (source: string) => !isGit(source) && /^([\w.:-]+\/)?[\w-]+\/[\w-]+\/\w+(\/\/.*)?$/.test(source);

const hasFixedRef = (source: string) => /[?&]ref=([0-9a-f]{7,64}|[^&]*\d+\.\d+[^&]*)(&|$)/.test(source);

/** Whether a Terragrunt unit's `source` can come to hold other files without any commit here. */
export function canMove(source: string): boolean {
  if (isGit(source) || /\.git(\/|\?|$)/.test(source)) return !hasFixedRef(source);
  return /^(\w+::|\w+:\/\/)/.test(source) && !/^file:|checksum=|\d+\.\d+\.\d+[^/]*$/.test(source);
}

export const UNPINNED_UNIT = "Nothing pins the unit's `source`. Give it a `ref` that is a commit or a version tag.";

/** The providers and modules that can change between the review and a later run without any commit. */
export function unpinnedIn(plan: Plan, hasLockFile: boolean): string[] {
  const { data } = Configuration.safeParse(plan.configuration);
  if (!data) return [];
  const all = Object.values(data.provider_config);
  const pinned = new Set(
    all.filter(({ version_constraint }) => isExact(version_constraint)).map(({ full_name }) => full_name),
  );
  const providers = [
    ...new Set(
      all.flatMap(({ full_name }) =>
        !full_name || pinned.has(full_name) || full_name.includes("/builtin/") ? [] : full_name.replace(/^[^/]+\//, ""),
      ),
    ),
  ];
  const modules = unpinnedModules(data.root_module, "");
  return [
    ...(providers.length > 0 && !hasLockFile
      ? [`Nothing pins the version of ${names(providers)}. Commit \`.terraform.lock.hcl\`.`]
      : []),
    ...(modules.length > 0
      ? [
          `Nothing pins the source of ${names(modules)}. Give an exact \`version\`, or a \`ref\` that is a commit or a version tag.`,
        ]
      : []),
  ];
}

/** The modules that a remote module calls are for its own author to pin. */
function unpinnedModules({ module_calls }: Module, prefix: string): string[] {
  return Object.entries(module_calls).flatMap(([name, { source, version_constraint, module }]) => {
    const address = `${prefix}module.${name}`;
    if (isLocal(source)) return unpinnedModules(module, `${address}.`);
    if (isGit(source)) return hasFixedRef(source) ? [] : address;
    return isRegistry(source) && !isExact(version_constraint) ? address : [];
  });
}

/** The variable from which each backend reads a credential. */
const VARIABLES: Record<string, Record<string, string> | undefined> = {
  s3: {
    access_key: "AWS_ACCESS_KEY_ID",
    secret_key: "AWS_SECRET_ACCESS_KEY",
    token: "AWS_SESSION_TOKEN",
    sse_customer_key: "AWS_SSE_CUSTOMER_KEY",
  },
  gcs: {
    credentials: "GOOGLE_BACKEND_CREDENTIALS",
    access_token: "GOOGLE_OAUTH_ACCESS_TOKEN",
    encryption_key: "GOOGLE_ENCRYPTION_KEY",
  },
  azurerm: {
    access_key: "ARM_ACCESS_KEY",
    sas_token: "ARM_SAS_TOKEN",
    client_secret: "ARM_CLIENT_SECRET",
    client_certificate_password: "ARM_CLIENT_CERTIFICATE_PASSWORD",
    oidc_token: "ARM_OIDC_TOKEN",
  },
  http: {
    password: "TF_HTTP_PASSWORD",
    address: "TF_HTTP_PASSWORD",
    client_private_key_pem: "TF_HTTP_CLIENT_PRIVATE_KEY_PEM",
  },
  pg: { conn_str: "PG_CONN_STR" },
  consul: { access_token: "CONSUL_HTTP_TOKEN" },
  kubernetes: { token: "KUBE_TOKEN", password: "KUBE_PASSWORD", client_key: "KUBE_CLIENT_KEY_DATA" },
  remote: { token: "TF_TOKEN_hostname" },
  cloud: { token: "TF_TOKEN_hostname" },
};

/** The ledger keeps planlock's runs apart, and only the backend's lock keeps out a person's run. */
export function lockingWarnings(type: string, settings: Record<string, unknown>): string[] {
  return type === "s3" && !settings.use_lockfile && !settings.dynamodb_table
    ? [
        "The S3 backend takes no lock, so a command run by hand can write the state during an apply. Set `use_lockfile = true`, which needs version 1.10, or `dynamodb_table`.",
      ]
    : [];
}

/** A plan file holds the backend's settings. */
export function credentialWarnings(type: string, settings: Record<string, unknown>): string[] {
  return Object.entries(settings)
    .filter(([name, value]) => credentialsIn({ [name]: value }).length > 0)
    .map(([name]) => {
      const variable = VARIABLES[type]?.[name];
      const instead = variable ? `Set ${quote(variable)} instead.` : "Use the backend's environment variable instead.";
      return `The backend setting ${quote(name)} holds a credential, which the plan would carry into the apply. ${instead}`;
    });
}
