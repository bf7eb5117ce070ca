// The changes that people were shown, read from the diffs in comments and issues.

const BLOCK = /^ *# (\S+) (will be|is tainted)(.*)\n([^]*?)^ +\}/gm;
const ANY = "*";

/** Each as `ADDRESS VALUE`. A value that is masked, or that a replacement keeps, can be any. */
export function changesShownIn(text) {
  const diffs = [...text.matchAll(BLOCK)].map(([, address, , fate, body]) => {
    if (fate.includes("destroyed")) return `${address} ${undefined}`;
    const [, value = "***"] = /input += (?:".*" -> )?"(.*)"$/m.exec(body) ?? [];
    return `${address} ${value.includes("***") ? ANY : value}`;
  });
  // Where planlock cannot know a plan's secrets, it lists addresses only.
  const listed = [...text.matchAll(/^[-+!~/ ]+((?:module\.\w+\.)?terraform_data\.\w+)/gm)];
  const bare = [...text.matchAll(/^ *# (\S+): (create|update|replace|delete)$/gm)].map(
    ([, address, action]) => `${address} ${action === "delete" ? undefined : ANY}`,
  );
  return [...diffs, ...bare, ...listed.flatMap(([, address]) => [`${address} ${ANY}`, `${address} ${undefined}`])];
}

/** The forms in which an engine's change may have been shown. */
export const formsOf = ({ address, after }) => [`${address} ${after?.input}`, ...(after ? [`${address} ${ANY}`] : [])];
