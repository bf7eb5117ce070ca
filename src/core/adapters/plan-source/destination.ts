// A plan's backend, workspace and targets. `show -json` leaves them out, so they are read from its protocol buffer.
import { BinaryReader, WireType } from "@protobuf-ts/runtime";
import { digestOf } from "../../domain/digest.js";
import { unzip } from "../unzip.js";

export interface Destination {
  workspace: string;
  /** A digest of the backend's type and settings, since the settings may hold credentials. */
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

const messageOf = (plan: Buffer) => unzip(plan, (name) => name === "tfplan").tfplan ?? Buffer.alloc(0);

/** The first string or nested message with this field number. Empty if there is none. */
function fieldOf(message: Buffer, wanted: number): Buffer {
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const [field, type] = reader.tag();
    if (field === wanted && type === WireType.LengthDelimited) return Buffer.from(reader.bytes());
    reader.skip(type);
  }
  return Buffer.alloc(0);
}
