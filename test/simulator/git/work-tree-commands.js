// Git's commands for the checked-out files. The team's repository has no attributes, submodules or ignored files.
import { fields } from "./object-commands.js";

function init({ job, clone, has }) {
  clone.isBare = has("--bare");
  if (!clone.isBare) job.disk.mkdir(`${clone.folder}/.git/objects`);
}

function checkout({ clone, objects, words: [revision] }) {
  const entries = objects.entriesOf(clone.resolve(revision));
  const inTheWay = clone.untracked().filter((path) => entries.has(path));
  if (inTheWay.length === 0) return clone.checkOut(entries);
  const error = "The following untracked working tree files would be overwritten by checkout";
  return { code: 1, stderr: `error: ${error}:\n\t${inTheWay.join("\n\t")}\n` };
}

function lsFiles({ clone, has, valuesOf }) {
  if (has("--stage")) return fields([...clone.index].map(([path, id]) => `H 100644 ${id} 0\t${path}`));
  if (has("--directory")) return fields(clone.untracked({ asFolders: true }));
  const patterns = valuesOf("--exclude").map((name) =>
    name.replace(/\/$/, "").replaceAll(".", "\\.").replaceAll("*", "[^/]*"),
  );
  const excluded = new RegExp(`(^|/)(${patterns.join("|")})(/|$)`);
  const others = has("--others") ? clone.untracked().filter((path) => !excluded.test(path)) : [];
  return fields([...others, ...(has("--modified") ? clone.edited() : [])]);
}

const status = ({ job, clone }) =>
  fields(
    clone.edited().map((path) => {
      const [change, mode] = job.disk.find(`${clone.folder}/${path}`) ? ["M", "100644"] : ["D", "000000"];
      const id = clone.index.get(path);
      return `1 .${change} N... 100644 100644 ${mode} ${id} ${id} ${path}`;
    }),
  );

export const WORK_TREE_COMMANDS = {
  "check-attr": ({ input }) => input.replaceAll("\0", "\0filter\0unspecified\0"),
  checkout,
  config: ({ has }) => (has("--default=false") ? "false\n" : { code: has("--list") ? 0 : 1 }),
  grep: () => ({ code: 1 }),
  "hash-object": ({ job, clone, objects, words: [path] }) =>
    `${objects.blob(job.disk.read(`${clone.folder}/${path}`).toString())}\n`,
  init,
  "ls-files": lsFiles,
  reset: ({ clone }) => clone.checkOut(clone.index, clone.edited()),
  status,
};
