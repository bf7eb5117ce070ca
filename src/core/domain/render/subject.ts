import type { Place } from "../rules/place.js";

const SUBJECTS: Record<Place["kind"], string> = {
  "pull-request": "This pull request",
  line: "This pull request",
  leftovers: "The pull request",
  branch: "What was merged",
  train: "The train",
  drift: "The drift apply",
  run: "The run",
  sandbox: "The sandbox",
  teardown: "The sandbox",
  "lock-record": "The holder",
  rollback: "The rollback",
};

/** What a place calls its change, at the start of a sentence. */
export const subjectOf = ({ kind }: Place): string => SUBJECTS[kind];
