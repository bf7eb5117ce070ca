import { join } from "node:path/posix";
import * as z from "zod";

export const Annotation = z.object({
  path: z.string(),
  line: z.number(),
  level: z.enum(["failure", "warning", "notice"]),
  title: z.string(),
  message: z.string(),
});
export type Annotation = z.infer<typeof Annotation>;

export type Place = Pick<Annotation, "path" | "line">;

const KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

/** The block that declares an address: its module's key as `modules.json` spells it, its type and its name. */
export function declarationOf(address: string): { module: string; block: string } {
  const steps = address.replace(KEY, "").split(".");
  const module = steps.slice(0, -2).filter((_, index) => index % 2 === 1);
  return { module: module.join("."), block: steps.slice(-2).join(".") };
}

/** The errors and warnings in the engine's text that name a line of the repository. `dir` is where the engine ran. */
export function diagnosticsIn(output: string, dir: string): Annotation[] {
  return output.split(/^(?=(?:Error|Warning): )/m).flatMap((block) => {
    const [, severity, title = ""] = /^(Error|Warning): (.*)/.exec(block) ?? [];
    const [, file, line] = /^ {2}on (.+) line (\d+)(?:[,:]|$)/m.exec(block) ?? [];
    if (!severity || !file || file.startsWith("<") || file.startsWith(".terraform/")) return [];
    const level = severity === "Error" ? "failure" : "warning";
    return { path: join(dir, file), line: Number(line), level, title, message: block.trim().slice(0, 4000) };
  });
}
