// The runner drops a job's output that contains any line of a secret, and one line of a key file in JSON is `{`.
import { documentIn } from "../json-document.js";

/** A request travels in base64, so that the job that cleans up gets it whatever is masked. */
export const encodeRequest = (request: object): string => Buffer.from(JSON.stringify(request)).toString("base64url");

/** An earlier release wrote plain JSON. Undefined for text that is neither. */
export const decodeRequest = (text: string): unknown =>
  documentIn(text) ?? documentIn(Buffer.from(text, "base64url").toString());

/** The variables of several lines that would have this output dropped, if they are secrets. No job is told which are. */
export function variablesHiding(output: string, env: Record<string, string | undefined>): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    const lines = value
      .split(/[\r\n]/)
      .map((line) => line.trim())
      .filter(Boolean);
    return lines.length > 1 && lines.some((line) => output.includes(line)) ? name : [];
  });
}
