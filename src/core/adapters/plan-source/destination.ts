// Which state a plan is for, and how much of it. `show -json` leaves that out, so it is read from the plan's protocol buffer.
import { unzipSync } from "fflate";
import { digestOf } from "../../domain/digest.js";

export interface Destination {
  workspace: string;
  /** A digest, since its settings may hold credentials. */
  backend: string;
}

/** The field numbers of `planfile.proto`, which both engines share. */
const PLAN = { targets: 5, excludes: 6, backend: 13 };
const BACKEND = { type: 1, config: 2, workspace: 3 };

export function destinationOf(plan: Buffer): Destination {
  const backend = fieldOf(messageOf(plan), PLAN.backend);
  return {
    workspace: fieldOf(backend, BACKEND.workspace).toString(),
    backend: digestOf([BACKEND.type, BACKEND.config].map((field) => fieldOf(backend, field).toString("hex"))),
  };
}

/** The flag by which the plan leaves part of its stack out, if it does. */
export function narrowingOf(plan: Buffer): "target" | "exclude" | undefined {
  const message = messageOf(plan);
  if (fieldOf(message, PLAN.targets).length > 0) return "target";
  return fieldOf(message, PLAN.excludes).length > 0 ? "exclude" : undefined;
}

const messageOf = (plan: Buffer) =>
  Buffer.from(unzipSync(plan, { filter: ({ name }) => name === "tfplan" }).tfplan ?? []);

/** Empty where it is absent. A plan's messages hold only varints and fields that state their length. */
function fieldOf(message: Buffer, wanted: number): Buffer {
  let at = 0;
  const varint = (): number => {
    const byte = message.readUInt8(at++);
    return byte < 128 ? byte : byte - 128 + 128 * varint();
  };
  while (at < message.length) {
    const [tag, size] = [varint(), varint()];
    if (tag % 8 === 0) continue;
    if (tag >> 3 === wanted) return message.subarray(at, at + size);
    at += size;
  }
  return Buffer.alloc(0);
}
