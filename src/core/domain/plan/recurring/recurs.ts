import * as z from "zod";

/**
 * Of a change that every plan has, because of `timestamp()` or `uuid()`: what else its unknown values could hide.
 * Least first. `code` is an edit to the stack's files, and `values` a variable, a data source or an outside change too.
 */
export const Hides = z.enum(["nothing", "code", "values"]);
export type Hides = z.infer<typeof Hides>;

export const most = (all: Hides[]): Hides => Hides.options.findLast((hides) => all.includes(hides)) ?? "nothing";

/** `isApplied` says that the stack's files are the ones that its state last matched. */
export const isRoutine = ({ recurs }: { recurs?: Hides }, isApplied: boolean): boolean =>
  recurs === "nothing" || (recurs === "code" && isApplied);

/** Whether a plan has nothing but what it would have just after an apply. */
export const onlyRoutine = ({ changes }: { changes: { recurs?: Hides }[] }, isApplied: boolean): boolean =>
  changes.length > 0 && changes.every((change) => isRoutine(change, isApplied));

/** These stand for nothing outside the state, so to replace one destroys nothing. */
export const isOnlyInState = (name: string): boolean => /^(terraform_data|null_resource)\./.test(name);
