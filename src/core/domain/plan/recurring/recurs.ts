import * as z from "zod";

/**
 * Of a change that every plan has, because of `timestamp()` or `uuid()`: what else it could hide. Least first.
 * - `effect`: its values are as before, but it runs a command or touches a real object, and that may be new.
 * - `code`: an edit to the stack's files, behind an unknown value.
 * - `values`: a variable, a data source or an outside change too.
 */
export const Hides = z.enum(["nothing", "effect", "code", "values"]);
export type Hides = z.infer<typeof Hides>;

export const most = (all: Hides[]): Hides => Hides.options.findLast((hides) => all.includes(hides)) ?? "nothing";

/** Whether a stack's files are the ones that its state last matched. */
export type CodeStatus = "applied" | "changed" | "unrecorded";

const HARMLESS: Record<CodeStatus, Hides[]> = {
  changed: ["nothing"],
  unrecorded: ["nothing", "effect"],
  applied: ["nothing", "effect", "code"],
};

export const isRoutine = (hides: Hides | undefined, code: CodeStatus): boolean =>
  hides !== undefined && HARMLESS[code].includes(hides);

/** Whether a plan has only the changes that it would also have just after an apply. */
export const onlyRoutine = ({ changes }: { changes: { recurs?: Hides }[] }, code: CodeStatus): boolean =>
  changes.length > 0 && changes.every(({ recurs }) => isRoutine(recurs, code));

/** These resources exist only in the state, so replacing one destroys nothing. */
export const isOnlyInState = (name: string): boolean => /^(terraform_data|null_resource)\./.test(name);
