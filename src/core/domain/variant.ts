import * as z from "zod";

/** One member of a union that is told apart by `kind`. */
export const variant = <Kind extends string, Fields extends z.ZodRawShape>(
  kind: Kind,
  fields: Fields,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Fields> => z.object({ kind: z.literal(kind), ...fields });
