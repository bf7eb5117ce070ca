import { basename, relative } from "node:path/posix";
import { OWN_CONFIG_PATH } from "../config/parse.js";
import type { Problem } from "../ledger/state.js";
import type { Unseen } from "../stacks/unread.js";
import { fitBytes } from "./markdown.js";
import { names, quote } from "./prose.js";

/** What `quote` shows whole. */
const QUOTED_BYTES = 290;
/** A comment's marker holds a copy, within the room that is left for the marker. */
const NOTE_BYTES = 700;

/** As YAML reads it back. */
const scalar = (text: string): string => (/^[a-z_][\w./-]*$/i.test(text) ? text : JSON.stringify(text));

/** `ignore` takes globs and no backslash, so a bracket makes a character plain. */
const asGlob = (path: string): string => path.replace(/[*?[{()]|^!/g, (sign) => (sign === "!" ? "?" : `[${sign}]`));

/** `oneRoot` says that the `working-directory` input is set, so that `dirs` can add no stack. */
export function explainHiding(hiding: Unseen["hiding"], config = OWN_CONFIG_PATH, oneRoot = false): Problem {
  const varFiles = hiding.filter((each) => each.kind === "var-file");
  const stackFiles = hiding.filter((each) => each.kind === "stack-file").map(({ file }) => file);
  const causes = [
    varFiles.length > 0 &&
      `No stack is given ${names(varFiles.map(({ file }) => file))}, so no plan shows this change.`,
    stackFiles.length > 0 && `planlock does not plan the units that ${names(stackFiles)} would generate.`,
  ];

  const toUse = ({ root, file }: { root: string; file: string }) => {
    const [dir, path] = [scalar(root), relative(`/${root}`, `/${file}`)];
    const given = `{ var_files: [${scalar(path)}] }`;
    const environment = scalar(
      basename(file)
        .replace(/\.tfvars(\.json)?$/i, "")
        .replace(/[\s@]/g, "-"),
    );
    if (oneRoot) return `To use it, add ${quote(path)} to the \`var-files\` input.`;
    return (
      `To use it, write ${quote(`dirs: { ${dir}: ${given} }`)} in ${quote(config)}. ` +
      `If it is for another state, put ${quote(`environments: { ${environment}: ${given} }`)} there instead, ` +
      "with that state's `workspace` or `backend_config`."
    );
  };
  const entries = hiding.map(({ file }) => scalar(asGlob(file)));
  const ignoring = (count: number) => `ignore: [${entries.slice(0, count).join(", ")}]`;
  let count = 1;
  while (count < entries.length && Buffer.byteLength(ignoring(count + 1)) <= QUOTED_BYTES) count++;
  const others = count < entries.length ? `, with the ${entries.length - count} others or a glob for all,` : "";
  const remedies = [
    varFiles[0] && toUse(varFiles[0]),
    stackFiles.length > 0 && "To have them planned, commit each unit as a directory with a `terragrunt.hcl`.",
    `To go on without a plan, first merge a pull request that only adds ${quote(ignoring(count))}${others} to ${quote(config)}.`,
  ];
  return { cause: causes.filter(Boolean).join(" "), remedy: remedies.filter(Boolean).join(" ") };
}

const describeUnread = (files: string[]): string =>
  `No stack reads ${names(files)}, so no plan shows ${files.length === 1 ? "that change" : "those changes"}.`;

const describeExcluded = (units: string[]): string =>
  `Terragrunt's \`exclude\` or \`skip\` switches off ${names(units)}: nothing is planned or destroyed there.`;

/** What a comment says about the parts of a change that no plan shows. Empty where there are none. */
export function noteOn({ unread, excluded }: Unseen): string {
  const sentences = [excluded.length > 0 && describeExcluded(excluded), unread.length > 0 && describeUnread(unread)];
  return fitBytes(sentences.filter(Boolean).join(" "), NOTE_BYTES);
}
