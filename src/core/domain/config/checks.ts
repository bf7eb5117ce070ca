import * as z from "zod";
import { Directory, Path, TagQueryText } from "./values.js";

export const Checks = z.strictObject({
  fmt: z.boolean().default(true).describe("The files that the pull request changes must pass `fmt -check`."),
  validate: z.boolean().default(true).describe("The stack must pass `validate`."),
  tflint: z.boolean().default(false).describe("The stack must pass `tflint`, which must be on PATH."),
  test: z.boolean().default(false).describe("Run the stack's test files in which every `run` has `command = plan`."),
  test_files: z
    .array(Path)
    .default([])
    .describe("Test files to run although they may create real resources, from the repository root."),
});

export const Policy = z.strictObject({
  path: Directory.describe("A folder of Rego files on the default branch."),
  tag_query: TagQueryText.default("").describe("The stacks that it judges."),
});

export const Pattern = z
  .string()
  .min(1)
  .superRefine((source, context) => {
    try {
      if (new RegExp(source).test("")) context.addIssue("must not match empty text");
    } catch (error) {
      context.addIssue(`is not valid. ${String(error)}`);
    }
  });
