import * as z from "zod";

const count = z.number().int().nonnegative();

/** A replacement counts only under `replace`; `import` and `move` count beside the object's action. */
export const Counts = z.object({
  create: count,
  update: count,
  replace: count,
  delete: count,
  import: count,
  move: count,
  forget: count,
  outputs: count,
  /** Terraform's `action` blocks, which can run a command while no resource changes. */
  invoke: count,
});
export type Counts = z.infer<typeof Counts>;
