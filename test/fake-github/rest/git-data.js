// Commits and refs that are made through the API.
import { allows, BOT, forbidden, MAIN } from "../model/hub.js";
import { moveBranch, workflowEditIn } from "../model/pulls.js";
import { Refusal } from "../refusal.js";

function setBranch({ hub, grant }, ref, sha) {
  const [, branch] = /^refs\/heads\/(.+)/.exec(ref) ?? [];
  if (!branch) throw new Error("The fake moves only branches here.");
  if (!hub.repository.resolve(sha)) throw new Refusal(422, "Object does not exist");
  // Workflow files that another branch has already need no permission.
  const tips = [...new Set([`refs/heads/${MAIN}`, ...hub.activity.map((move) => move.ref)])].flatMap(
    (name) => hub.repository.ref(name) ?? [],
  );
  if (!allows(grant, "workflows: write") && tips.every((tip) => workflowEditIn(hub, tip, sha)))
    throw forbidden(["workflows: write"]);
  moveBranch(hub, branch, sha, BOT);
  return { ref, object: { type: "commit", sha } };
}

export const gitDataRoutes = {
  // "Signature verification for bots": only without a custom author, committer or signature.
  "git/create-commit": {
    needs: "contents: write",
    handle({ hub, body: { tree, parents = [], message, author, committer, signature } }) {
      if (!hub.repository.hasTree(tree)) throw new Refusal(422, "Tree SHA does not exist");
      if (!parents.every((parent) => hub.repository.resolve(parent)))
        throw new Refusal(422, "Parent SHA does not exist or is not a commit object");
      const sha = hub.repository.commitTree({ tree, parents, by: author?.name ?? BOT, message });
      const verified = !author && !committer && !signature;
      if (verified) hub.signed.add(sha);
      const verification = { verified, reason: verified ? "valid" : "unsigned" };
      return [201, { sha, message, tree: { sha: tree }, parents: parents.map((sha) => ({ sha })), verification }];
    },
  },

  "git/create-ref": {
    needs: "contents: write",
    handle({ hub, grant, body: { ref, sha } }) {
      if (hub.repository.ref(ref)) throw new Refusal(422, "Reference already exists");
      return [201, setBranch({ hub, grant }, ref, sha)];
    },
  },

  "git/update-ref": {
    needs: "contents: write",
    handle({ hub, grant, params, body: { sha, force = false } }) {
      const before = hub.repository.ref(`refs/${params.ref}`);
      if (!before) throw new Refusal(422, "Reference does not exist");
      if (!force && !hub.repository.isAncestor(before, sha)) throw new Refusal(422, "Update is not a fast forward");
      return [200, setBranch({ hub, grant }, `refs/${params.ref}`, sha)];
    },
  },
};
