import { changeIdOf, pullOf, type Holder } from "../ledger/holder.js";
import { splitTag } from "../ledger/scopes.js";
import { quote } from "../text/quoting.js";

export function nameOf(holder: Holder): string {
  const { name, tag } = splitTag(holder);
  if (tag) return `${nameOf(name)} in workflow ${quote(tag)}`;
  const changeId = changeIdOf(holder);
  switch (changeId?.kind) {
    case undefined:
    case "pull-request":
      return holder;
    case "train":
      return `the train into ${quote(changeId.branch)}`;
    case "sandbox":
      return `the sandbox of #${changeId.pull}`;
    case "rollback":
      return `the rollback of ${nameOf(changeId.of)}`;
    case "drift":
      return `the drift issue of ${quote(changeId.stack)}`;
    case "run":
      return pullOf(changeId.id)
        ? `the run in ${changeId.id}`
        : `the run ${quote(changeId.id)} on ${quote(changeId.branch)}`;
    case "branch":
      return `the apply of ${quote(changeId.branch)}`;
  }
}
