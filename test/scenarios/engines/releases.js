import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { zipSync } from "fflate";
import { locateTools } from "../../../scripts/tools/locate.js";

export const PLATFORM = `${process.platform}_${process.arch.replace("x64", "amd64")}`;

export function versionOf(engine) {
  const said = execFileSync(locateTools()[engine], ["version", "-json"], { env: { CHECKPOINT_DISABLE: "1" } });
  return JSON.parse(said).terraform_version;
}

/** Puts the real engine on the world's mirror, laid out as its makers do. */
export function publish(world, engine, { checksum } = {}) {
  const version = versionOf(engine);
  const zip = zipSync({ [engine]: readFileSync(locateTools()[engine]) }, { level: 0 });
  const [folder, zipName] = [
    `${engine}/${engine === "tofu" ? "v" : ""}${version}`,
    `${engine}_${version}_${PLATFORM}.zip`,
  ];
  const sum = checksum ?? createHash("sha256").update(zip).digest("hex");
  const listed = ["1.6.0", version, "9.0.0-beta1"];
  const { mirror } = world.hub;
  mirror.set(`${folder}/${zipName}`, zip);
  mirror.set(`${folder}/${engine}_${version}_SHA256SUMS`, `${"0".repeat(64)}  another.zip\n${sum}  ${zipName}\n`);
  if (engine === "tofu") mirror.set("tofu/api.json", JSON.stringify({ versions: listed.map((id) => ({ id })) }));
  else mirror.set("terraform/index.json", JSON.stringify({ versions: Object.fromEntries(listed.map((v) => [v, {}])) }));
  return version;
}

export const downloads = (world) => world.calls.filter(({ kind, path }) => kind === "mirror" && path.endsWith(".zip"));

export const pathWith = (bin) => [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter);

/**
 * A second version of an engine: the real program with the last digit of its version changed. It writes that version
 * to states and plans, and refuses the original's plans as any other release would.
 */
export function otherVersionOnPath(world, engine) {
  const real = versionOf(engine);
  const version = real.replace(/\d$/, (digit) => (digit === "0" ? "1" : "0"));
  const program = readFileSync(locateTools()[engine]);
  for (let at = program.indexOf(real); at >= 0; at = program.indexOf(real, at)) program.write(version, at);
  const bin = join(world.dir, "other-version");
  mkdirSync(bin);
  writeFileSync(join(bin, engine), program, { mode: 0o755 });
  return { version, env: { PATH: pathWith(bin) } };
}
