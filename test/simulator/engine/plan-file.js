// A saved plan: the zip that the engine writes, with one more entry that only this model reads.
import { BinaryWriter, WireType } from "@protobuf-ts/runtime";
import { unzipSync, zipSync } from "fflate";
import { stateFile } from "./json.js";

const MODEL = "model.json";

/** A protocol buffer of `[field number, text or bytes]`. */
function message(fields) {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) writer.tag(number, WireType.LengthDelimited).bytes(Buffer.from(value));
  return writer.finish();
}

export function writePlanFile({ configuration, backend, workspace, targets, stored, ...saved }) {
  const { plan } = saved;
  const modules = [configuration, ...configuration.modules];
  const destination = message([
    [1, backend.type],
    [2, JSON.stringify(backend.config)],
    [3, workspace],
  ]);
  const prior = { ...plan, resources: plan.prior, outputs: plan.priorOutputs };
  const entries = [
    ["tfplan", message([...targets.map((target) => [5, target]), [13, destination]])],
    ["tfstate", stateFile(prior)],
    ["tfstate-prev", stateFile(stored)],
    ["tfconfig/modules.json", JSON.stringify(modules.map(({ key, source = "." }) => ({ Key: key, Dir: source })))],
    ...modules.flatMap(({ key, files }) => files.map(([name, text]) => [`tfconfig/m-${key}/${name}`, text])),
    [MODEL, JSON.stringify(saved)],
  ];
  const files = Object.fromEntries(entries.map(([name, content]) => [name, Buffer.from(content)]));
  return zipSync(files, { level: 0, mtime: "2026-01-01" });
}

/** Gives back `plan`, `json` and the state's `name`. */
export const readPlanFile = (zip) =>
  JSON.parse(Buffer.from(unzipSync(zip, { filter: ({ name }) => name === MODEL })[MODEL]).toString());
