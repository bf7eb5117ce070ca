import { asText, field, type Value } from "../hcl/value.js";
import type { Unit } from "./unit.js";

const isTrue = (value: Value | undefined): boolean => /^(1|t|T|true|TRUE|True)$/.test(asText(value));

/** Whether Terragrunt is sure to leave the unit out of an apply. A condition that cannot be told excludes nothing. */
export function isExcluded(unit: Unit): boolean {
  if (isTrue(unit.blocks("skip").findLast((value) => value !== null))) return true;
  const exclude = unit.blocks("exclude").at(-1);
  const actions = field(exclude, "actions");
  return (
    isTrue(field(exclude, "if")) &&
    Array.isArray(actions) &&
    actions.some((action) => /^(all|all_except_output|[Aa]pply|APPLY)$/.test(asText(action)))
  );
}

/** The unit's `terraform_binary`, parts of which may be unknown. */
export function binaryOf(unit: Unit): string | undefined {
  const value = unit.blocks("terraform_binary").findLast((each) => each !== null && each !== "");
  return value === undefined ? undefined : asText(value).trim();
}
