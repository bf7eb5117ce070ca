import { quote } from "../text/quoting.js";
import { KnownScope } from "./scopes.js";
import { otherScopes, ownScope } from "./seats.js";
import { Ledger } from "./state.js";

/** Such as "`prod.yml` for `app`, `prod.tfvars`". */
export function nameOfScope({ workflows, workingDirectory, workspace, varFiles, tag, unlisted }: KnownScope): string {
  const file = workflows.at(-1)?.file;
  if (unlisted && file) return `the jobs that an expression gives the matrix of ${quote(file)}`;
  const inputs = [workingDirectory, workspace, varFiles.at(-1)].flatMap((input) => input ?? []);
  return `${file ? quote(file) : "a workflow"} for ${(inputs.length > 0 ? inputs : [tag]).map(quote).join(", ")}`;
}

/** The run's own scope, where the repository has several. */
export const scopeToName = (ledger: Ledger): KnownScope | undefined =>
  otherScopes(ledger).length > 0 ? ownScope(ledger) : undefined;

/** A scope's name as plain text, for the record. */
export const labelOfScope = (scope: KnownScope): string => nameOfScope(scope).replaceAll("`", "");

export function labelOfOwnScope(ledger: Ledger): string | undefined {
  const scope = scopeToName(ledger);
  return scope && labelOfScope(scope);
}
