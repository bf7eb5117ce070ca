// Reads planlock's advice from the text that people are shown.

/** A phrase for each kind of advice that is not a command. */
const PHRASES = {
  approve:
    /approves this plan|get the plan approved|get it approved|to approve it|needs (an|a new|\d) approval|get their approval|get the reviews/i,
  merge:
    /merge when ready|merge, which releases|the merge applies it|and merge (it|the pull request)|merge (it )?by hand|merge it\.|merge #\d+|then merge|merge the pull request/i,
  fix: /fix the error|push a fix|resolve the conflict|fix what its output|change the code as|once that is fixed|correct (it|that|the)/i,
  ready: /mark (it|the pull request) ready/i,
  reopen: /reopen (#\d+|it|this pull request)/i,
  retarget: /target that branch again|change the base branch/i,
  repair: /(pull request|one) that repairs/i,
  touch: /pull request that touches|apply it from a new pull request/i,
  restore: /restore `errored\.tfstate`|state push/i,
  "destroy-by-hand": /destroy (that workspace|it) by hand/i,
  bypass: /bypass/i,
  wait: /nothing to do|wait for|on its way/i,
};

/** Commands that only show things, or that are part of another kind of advice. */
const NO_STEP = /^planlock (status|help|unseal)\b/;

const withoutDetails = (text) => text.replace(/<details>[^]*?<\/details>|<!--.*?-->/g, "").replace(/\\(?=\W)/g, "");

/** The advice in a text, in its order: `{ kind }`, with the `text` of a command. */
export function adviceIn(shown) {
  const text = withoutDetails(shown);
  const phrases = Object.entries(PHRASES).map(([kind, phrase]) => ({ kind, at: text.search(phrase) }));
  const commands = [...text.matchAll(/`(planlock [^`]+)`/g)].map((found) => ({
    kind: "command",
    text: found[1],
    at: found.index,
  }));
  const all = [...phrases, ...commands].filter(({ at, text = "" }) => at >= 0 && !NO_STEP.test(text));
  const ordered = all.sort((a, b) => a.at - b.at).map(({ at, ...advice }) => advice);
  return [...new Map(ordered.map((advice) => [advice.text ?? advice.kind, advice])).values()];
}

/** A text's first heading, without its names and numbers. */
export const gistOf = (shown) =>
  (/^#+ (.+)/m.exec(shown)?.[1] ?? withoutDetails(shown).trim())
    .replace(/`[^`]*`|[^a-z ]/gi, " ")
    .trim()
    .split(/\s+/, 7)
    .join("-")
    .toLowerCase();
