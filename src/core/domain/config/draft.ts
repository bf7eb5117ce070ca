import { Document, isScalar, visit } from "yaml";
import type * as z from "zod";
import type { Settings } from "./schema.js";

/** A configuration as it is written, before defaults are filled in. */
export type Draft = z.input<typeof Settings>;
export type DirDraft = NonNullable<NonNullable<Draft["dirs"]>[string]>;
export type WorkflowDraft = NonNullable<Draft["workflows"]>[number];
export type StepDraft = NonNullable<WorkflowDraft["plan"]>[number];

/** A repository's files and roots. */
export interface Contents {
  files: readonly string[];
  /** The directories that are stacks without any configuration. */
  roots: readonly string[];
}

const SHORT_LIST = 70;

/** Leaves out the keys whose values are empty. */
export function compact<Value extends object>(value: Value): Partial<Value> {
  const says = (field: unknown) =>
    typeof field === "object" && field ? Object.keys(field).length > 0 : Boolean(field);
  return Object.fromEntries(Object.entries(value).filter(([, field]) => says(field))) as Partial<Value>;
}

export function renderDraft(draft: Draft, comment: string): string {
  const document = new Document(draft, { aliasDuplicateObjects: false });
  document.commentBefore = ` ${comment}`;
  visit(document, {
    Seq(_, list) {
      const text = list.items.join(", ");
      list.flow = list.items.every(isScalar) && text.length <= SHORT_LIST && !text.includes("\n");
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
