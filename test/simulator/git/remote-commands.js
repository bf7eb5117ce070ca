// `git fetch` and `git push`, to the simulated GitHub.
import { allows, BOT } from "../../fake-github/model/hub.js";
import { branchMoved } from "../../fake-github/model/pulls.js";
import { Fatal } from "./clone.js";

/** Reports a failure of the network as git does. */
const over = (job, call, effect) =>
  job.call(call, effect).catch((error) => {
    throw error.status ? new Fatal(`unable to access: The requested URL returned error: ${error.status}`) : error;
  });

const fetch = ({ job, clone, words: [, ...refspecs], has }) =>
  over(job, { operation: "git/fetch" }, () => {
    const { repository } = job.world.hub;
    for (const refspec of refspecs) {
      const [source, target] = refspec.replace(/^\+/, "").split(":");
      if (source.endsWith("*")) {
        fetchAll(repository, clone, source.slice(0, -1), target.slice(0, -1), has("--prune"));
        continue;
      }
      const id = repository.resolve(source) ?? (target ? undefined : clone.find(source));
      if (!id) throw new Fatal(target ? `couldn't find remote ref ${source}` : `upload-pack: not our ref ${source}`);
      if (has("--depth=1")) clone.commits.add(id);
      else clone.receive(id);
      if (target) clone.refs.set(target, id);
      job.disk.write(`${clone.folder}/${clone.isBare ? "" : ".git/"}FETCH_HEAD`, `${id}\t\t${source}\n`);
    }
  });

function fetchAll(repository, clone, theirs, ours, prune) {
  for (const ref of prune ? [...clone.refs.keys()] : []) if (ref.startsWith(ours)) clone.refs.delete(ref);
  for (const [ref, id] of repository.refs) {
    if (!ref.startsWith(theirs)) continue;
    clone.receive(id);
    clone.refs.set(ours + ref.slice(theirs.length), id);
  }
}

const push = ({ job, words: [, refspec], valuesOf }) =>
  over(job, { operation: "git/push", write: true }, () => {
    const { hub } = job.world;
    if (!allows(hub.tokens.get(job.record.token), "contents: write")) throw Object.assign(new Error(), { status: 403 });
    const [, forced, after, ref] = /^(\+?)(\w*):(.+)/.exec(refspec);
    const before = hub.repository.ref(ref);
    const [lease] = valuesOf("--force-with-lease");
    const isAllowed = lease
      ? lease === `${ref}:${before ?? ""}` || before === after
      : forced || !before || !after || hub.repository.isAncestor(before, after);
    if (!isAllowed) return { code: 1, stderr: "error: failed to push some refs\n" };

    hub.repository.setRef(ref, after);
    if (ref.startsWith("refs/heads/")) branchMoved(hub, ref.slice("refs/heads/".length), BOT, { before, after });
    return {};
  });

export const REMOTE_COMMANDS = { fetch, push };
