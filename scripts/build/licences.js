// The notices of the packages whose code is in the bundles. Most licences ask that they travel with it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/;
const NOTICE = /^(licen[cs]e|copying|notice)(?!.*\.[cm]?js$)/i;

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8").replaceAll("\r\n", "\n").trim();
  const { name, version, license = "no licence declared", author } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder)
    .filter((file) => NOTICE.test(file))
    .sort()
    .map(read);
  const credit = `The package has no licence file.${author ? ` Its author is ${author.name ?? author}.` : ""}`;
  return [`${name} ${version} (${license.type ?? license})`, ...(texts.length > 0 ? texts : [credit])].join("\n\n");
}

export function licencesOf({ outputs }, root) {
  const inputs = Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs));
  const folders = new Set(inputs.flatMap((path) => PACKAGE.exec(path)?.[0] ?? []));
  const notices = new Set([...folders].map((folder) => noticeOf(join(root, folder))));
  return `${["planlock's bundles contain these packages.", ...[...notices].sort()].join(`\n\n${"-".repeat(80)}\n`)}\n`;
}
