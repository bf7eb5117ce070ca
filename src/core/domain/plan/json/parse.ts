import type * as z from "zod";
import { UserError } from "../../user-error.js";
import { PlanFormat, resourcesIn } from "./format.js";
import { readJson } from "./reader.js";
import { childOf, childrenOf, isMap, leavesOf, type Value } from "./values.js";

export const MAX_PLAN_BYTES = 2 ** 30;

export type Plan = Omit<z.infer<typeof PlanFormat>, "terraform_version"> & { engineVersion: string };

const SHOW_IT = "Save a plan with `plan -out=FILE`, and give the output of `show -json FILE`.";

export const planTooLarge = (): UserError =>
  new UserError(
    `The plan's JSON is larger than the limit of ${MAX_PLAN_BYTES / 2 ** 30} GiB.`,
    "Its size follows the state, not the change: split the stack into smaller ones.",
  );

/** Reads the output of `show -json`. Its errors never quote the input, which holds secrets in clear. */
export function parsePlan(json: Buffer | string): Plan {
  if (Buffer.byteLength(json) > MAX_PLAN_BYTES) throw planTooLarge();
  const document = documentOf(typeof json === "string" ? Buffer.from(json) : json);
  checkFormat(document);

  const parsed = PlanFormat.safeParse(document);
  if (!parsed.success) {
    const where = parsed.error.issues[0]?.path.join(".") ?? "";
    throw new UserError(`The plan's JSON is malformed at \`${where}\`.`, SHOW_IT);
  }
  const { terraform_version: engineVersion, ...plan } = parsed.data;
  return { ...plan, engineVersion };
}

const BYTE_ORDER_MARK = "\uFEFF";

function documentOf(json: Buffer): Value {
  const startsWith = (text: string) => json.toString("utf8", 0, Buffer.byteLength(text)) === text;
  if (startsWith("PK")) throw new UserError("This is a binary plan file, not its JSON.", SHOW_IT);
  if (startsWith('{"@level"')) throw new UserError("This is the log of `plan -json`, not a plan.", SHOW_IT);
  try {
    return readJson(json.subarray(startsWith(BYTE_ORDER_MARK) ? Buffer.byteLength(BYTE_ORDER_MARK) : 0));
  } catch {
    throw new UserError("The plan is not valid JSON: it is empty, cut short or mixed with other output.", SHOW_IT);
  }
}

function checkFormat(document: Value): void {
  const has = (key: string) => childOf(document, key) !== null;
  if (has("encrypted_data"))
    throw new UserError("This is an encrypted plan or state file, not a plan's JSON.", SHOW_IT);
  if (has("lineage") || has("values")) throw new UserError("This is a state, not a plan.", SHOW_IT);

  const version = childOf(document, "format_version");
  const notAPlan = new UserError("This JSON is not a plan.", SHOW_IT);
  if (typeof version !== "string" || !/^\d{1,4}\.\d{1,4}$/.test(version)) throw notAPlan;
  if (parseInt(version) > 1) {
    throw new UserError(
      `The plan has format version ${version}, and planlock reads versions up to 1.x.`,
      "Upgrade planlock, or plan with an earlier version of the engine.",
    );
  }
  // Any other JSON that an engine prints would read as "no changes".
  if (!has("planned_values") && !has("resource_changes")) throw notAPlan;
}

/** Every string among the planned values, the data sources and the configuration's constants. */
export function stringsIn(plan: Plan): Set<string> {
  const dataSources = resourcesIn(plan.prior_state.values.root_module).filter(({ mode }) => mode === "data");
  const values = [
    plan.resource_changes.map(({ change }) => change.after),
    Object.values(plan.output_changes).map((change) => change.after),
    plan.action_invocations.map((invocation) => invocation.config_values),
    dataSources.map((source) => source.values),
    constantsIn(plan.configuration),
  ];
  return new Set(leavesOf(values).filter((leaf) => typeof leaf === "string"));
}

function constantsIn(configuration: Value): Value[] {
  if (isMap(configuration) && "constant_value" in configuration) return [childOf(configuration, "constant_value")];
  return childrenOf(configuration).flatMap(([, child]) => constantsIn(child));
}
