// Why applies are paused, and until when.
import { Advice, comment, either, inOrder, openPull, REPEAT, waitFor } from "../advice.js";
import type { Pause } from "../ledger/pauses.js";
import { Freeze } from "../ledger/references.js";
import { Problem } from "../problem.js";
import type { Place } from "../rules/place.js";
import { moment } from "../text/prose.js";
import { names, quote } from "../text/quoting.js";

type Explained = Problem & { remedy: Advice };

export function explainFreeze({ by, reason, at, until, stacks }: Freeze, goesOnByItself = false): Explained {
  const then = goesOnByItself ? ", after which this goes on by itself" : "";
  const words = stacks && Object.values(stacks);
  const what = words ? `the applies of ${names(words)}` : "all applies";
  const lift = comment("unfreeze", { words, note: `to lift the freeze${then}` });
  return {
    cause: `${quote(by)} froze ${what} at ${moment(at)}${until ? `, until ${moment(until)}` : ""}: ${quote(reason)}.`,
    remedy: until ? either(waitFor("the freeze to end"), lift) : lift,
  };
}

export function explainPause(pause: Pause, { kind }: Place): Explained {
  const goesOnByItself = ["branch", "train", "line", "run"].includes(kind);
  // A run that nobody has approved is shown the freeze too.
  if (pause.kind === "frozen") return explainFreeze(pause.freeze, goesOnByItself && kind !== "run");
  const { stacks, opens } = pause;
  const override = comment("apply --break-glass", {
    words: kind === "pull-request" ? stacks : ["PLAN_ID"],
    note: "in an emergency",
  });
  return {
    cause: `The window for applying ${names(stacks)} is closed. ${opens ? `It next opens at ${moment(opens)}.` : "As `windows` stands, it does not open."}`,
    remedy: either(
      opens ? inOrder(waitFor("it to open"), !goesOnByItself && REPEAT) : openPull("that corrects `windows`"),
      override,
    ),
  };
}
