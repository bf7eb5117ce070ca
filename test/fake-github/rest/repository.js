import { REPO } from "../model/hub.js";
import * as shapes from "../model/shapes.js";
import { found, Refusal } from "../refusal.js";

const RULESET = 42;
const LEGACY_PERMISSION = { maintain: "write", triage: "read" };

export const repositoryRoutes = {
  "repos/get": {
    needs: "metadata: read",
    handle({ hub }) {
      const [allow_merge_commit, allow_squash_merge, allow_rebase_merge] = ["merge", "squash", "rebase"].map((method) =>
        hub.settings.mergeMethods.includes(method),
      );
      return [200, { ...shapes.repository(hub), allow_merge_commit, allow_squash_merge, allow_rebase_merge }];
    },
  },

  "repos/get-collaborator-permission-level": {
    needs: "metadata: read",
    handle({ hub, params: { username } }) {
      const role = hub.people[username];
      if (!role) throw new Refusal(404, `${username} is not a user`);
      const role_name = role === "none" ? "" : role;
      const user = { ...shapes.user(hub, username), role_name };
      return [200, { permission: LEGACY_PERMISSION[role] ?? role, role_name, user }];
    },
  },

  // No workflow can ask for `members`, so this takes a token of an app or a person.
  "teams/list-members-in-org": {
    needs: "members: read",
    handle: ({ hub, params, page }) => [
      200,
      page(found(hub.teams[params.team_slug])).map((it) => shapes.user(hub, it)),
    ],
  },

  // Classic protection shows here, and rulesets only in the next route.
  "repos/get-branch": {
    needs: "contents: read",
    handle({ hub, params: { branch: name } }) {
      const sha = found(hub.repository.branch(name));
      const contexts = hub.settings.rulesets ? [] : hub.settings.requiredStatuses;
      const checks = contexts.map((context) => ({ context, app_id: null }));
      const protection = { enabled: contexts.length > 0, required_status_checks: { contexts, checks } };
      return [200, { name, commit: { sha }, protected: hub.settings.requiredStatuses.length > 0, protection }];
    },
  },

  "repos/get-branch-rules": {
    needs: "metadata: read",
    handle({ hub: { settings }, page }) {
      const required_status_checks = settings.requiredStatuses.map((context) => ({ context }));
      const parameters = { required_status_checks, strict_required_status_checks_policy: false };
      const applies = settings.rulesets && required_status_checks.length > 0;
      const rules = [...(applies ? [{ type: "required_status_checks", parameters }] : []), ...settings.rules];
      return [200, page(rules.map((rule) => ({ ...rule, ruleset_id: RULESET })))];
    },
  },

  "repos/get-repo-ruleset": {
    needs: "metadata: read",
    handle({ hub: { settings }, params }) {
      found(Number(params.ruleset_id) === RULESET);
      const current_user_can_bypass = settings.botBypasses ? "always" : "never";
      return [200, { id: RULESET, name: "Branches", source: REPO, enforcement: "active", current_user_can_bypass }];
    },
  },

  "repos/list-activities": {
    needs: "contents: read",
    handle({ hub, query, page }) {
      const entries = hub.activity
        .filter(({ id }) => !(hub.unlistedUntil.get(id) > hub.clock.now()))
        .filter(({ ref }) => !query.ref || [query.ref, `refs/heads/${query.ref}`].includes(ref))
        .filter((entry) => ["actor", "activity_type"].every((key) => !query[key] || query[key] === entry[key]));
      if (query.direction !== "asc") entries.reverse();
      return [200, page(entries).map((entry) => ({ ...entry, actor: shapes.user(hub, entry.actor) }))];
    },
  },
};
