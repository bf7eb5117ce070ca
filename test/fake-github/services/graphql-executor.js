// Executes queries against GitHub's published schema.
import { schema as published } from "@octokit/graphql-schema";
import * as library from "graphql";
import { allows, BOT, isBot, REPO } from "../model/hub.js";
import { isSigned } from "../model/merge-rules.js";
import { opinions, reviewDecision } from "../model/pulls.js";
import { latestStatuses } from "../model/statuses.js";

const schema = library.buildClientSchema(published.json.data ?? published.json, { assumeValid: true });

/** An error that a correct query can meet. Any other is a violation. */
const expected = (type, message) => Object.assign(new Error(message), { type });

function connection(items, { first, last, after, before }) {
  const size = first ?? last;
  if (!(size >= 1 && size <= 100)) throw new Error("You must provide a `first` or `last` value from 1 to 100.");
  const idOf = (cursor) => Number(Buffer.from(cursor, "base64"));
  const cursorOf = (item) => (item ? Buffer.from(String(item.key)).toString("base64") : null);
  const range = items.filter(({ key }) => (!after || key > idOf(after)) && (!before || key < idOf(before)));
  const nodes = first ? range.slice(0, first) : range.slice(-last);
  const pageInfo = {
    hasNextPage: nodes.length > 0 && nodes.at(-1) !== items.at(-1),
    hasPreviousPage: nodes.length > 0 && nodes[0] !== items[0],
    startCursor: cursorOf(nodes[0]),
    endCursor: cursorOf(nodes.at(-1)),
  };
  return { nodes, pageInfo, totalCount: items.length };
}

/** GraphQL names a bot without the suffix that REST gives it. */
const actor = (login) => ({ __typename: isBot(login) ? "Bot" : "User", login: login.replace("[bot]", "") });

function deploymentNode(hub, { id, task, description, environment, payload, sha, creator, created_at, statuses }) {
  const text = typeof payload === "string" ? payload : JSON.stringify(payload);
  const status = statuses.at(-1);
  return {
    ...{ task, description, environment, databaseId: id, commitOid: sha, createdAt: created_at },
    // The schema says only that this is a string, and examples of both encodings exist.
    payload: hub.settings.payloadEncodedTwice ? JSON.stringify(text) : text,
    creator: actor(creator),
    latestStatus: status && {
      state: status.state.toUpperCase(),
      description: status.description,
      createdAt: status.created_at,
      creator: actor(status.creator),
    },
  };
}

function commentsOf(hub, thread, window) {
  const nodes = hub.comments
    .filter(({ number }) => number === thread.number)
    .map(({ id, body, author }) => ({ key: id, fullDatabaseId: String(id), body, author: actor(author) }));
  return connection(nodes, window);
}

/** The connection of `count` nodes that are all alike. */
const alike = (count, node) => (window) =>
  connection(
    Array.from({ length: count }, (_, index) => ({ key: index + 1, ...node })),
    window,
  );

function pullNode(hub, pull) {
  return {
    __typename: "PullRequest",
    author: actor(pull.author),
    comments: (window) => commentsOf(hub, pull, window),
    assignees: (window) =>
      connection(
        (pull.assignees ?? []).map((login, key) => ({ key, login })),
        window,
      ),
    // A team's request is counted, though a token without `members` may not resolve the team.
    reviewRequests: alike((pull.requested?.length ?? 0) + (pull.requestedTeams?.length ?? 0), {}),
    reviewThreads: alike(pull.unresolvedThreads ?? 0, { isResolved: false }),
    commits: alike(1, {
      commit: { signature: isSigned(hub, pull) ? { __typename: "GpgSignature", isValid: true } : null },
    }),
    number: pull.number,
    headRefOid: pull.head,
    isDraft: pull.draft,
    merged: Boolean(pull.mergeCommit),
    mergeCommit:
      !pull.commitLags && pull.mergeCommit && hub.repository.resolve(pull.mergeCommit)
        ? { oid: pull.mergeCommit }
        : null,
    reviewDecision: reviewDecision(hub, pull),
    latestOpinionatedReviews({ writersOnly, ...window }) {
      const nodes = opinions(hub, pull, writersOnly)
        .map(({ id, state, submitted_at, commit_id, author }) => ({
          key: id,
          state,
          submittedAt: submitted_at,
          commit: { oid: commit_id },
          author: actor(author),
        }))
        .sort((a, b) => a.key - b.key);
      return connection(nodes, window);
    },
  };
}

function repositoryNode(hub, grant) {
  const require = (need) => {
    if (!allows(grant, need)) throw expected("FORBIDDEN", "Resource not accessible by integration");
  };
  return {
    deployments({ environments, orderBy, ...window }) {
      require("deployments: read");
      const sign = orderBy?.direction === "DESC" ? -1 : 1;
      const nodes = hub.deployments
        .filter(({ environment }) => !environments || environments.includes(environment))
        .map((deployment) => ({ key: sign * deployment.id, ...deploymentNode(hub, deployment) }))
        .sort((a, b) => a.key - b.key);
      return connection(nodes, window);
    },
    pullRequest({ number }) {
      require("pull-requests: read");
      const pull = hub.pulls.find((each) => each.number === number && !each.hidden);
      if (!pull) throw expected("NOT_FOUND", `Could not resolve to a PullRequest with the number of ${number}.`);
      return pullNode(hub, pull);
    },
    issueOrPullRequest({ number }) {
      const thread = hub.issues[number - 1];
      if (!thread || thread.hidden || !(thread.isPull || hub.settings.issues))
        throw expected("NOT_FOUND", `Could not resolve to an issue or pull request with the number of ${number}.`);
      require(thread.isPull ? "pull-requests: read" : "issues: read");
      if (thread.isPull) return pullNode(hub, thread);
      return { __typename: "Issue", comments: (window) => commentsOf(hub, thread, window) };
    },
    object({ oid }) {
      require("contents: read");
      if (!hub.repository.resolve(oid)) return null;
      const status = () => {
        require("statuses: read");
        const contexts = latestStatuses(hub, oid).map((it) => ({
          description: null,
          ...it,
          state: it.state.toUpperCase(),
        }));
        return contexts.length > 0 ? { contexts } : null;
      };
      return { __typename: "Commit", status };
    },
    ref({ qualifiedName }) {
      require("contents: read");
      const none = { requiresLinearHistory: false, requiresConversationResolution: false, requiresSignatures: false };
      const { classic } = hub.settings;
      const refUpdateRule = Object.keys(classic).length > 0 ? { ...none, ...classic } : null;
      return hub.repository.ref(qualifiedName) ? { refUpdateRule } : null;
    },
  };
}

const checked = new Map();

/** Checking a query against GitHub's schema takes far longer than executing it, so each text is checked once. */
function check(query) {
  try {
    const document = library.parse(query);
    const errors = library.validate(schema, document);
    return errors.length > 0 ? { errors } : { document };
  } catch (error) {
    return { errors: [error] };
  }
}

export async function execute(hub, grant, { query, variables, operationName }) {
  const rootValue = {
    // The viewer is typed as a user, so here the bot keeps its suffix.
    viewer: { login: BOT },
    repository({ owner, name }) {
      if (`${owner}/${name}` !== REPO) throw expected("NOT_FOUND", "Could not resolve to a Repository.");
      return repositoryNode(hub, grant);
    },
  };
  const fieldResolver = (source, args, context, info) => {
    if (!(info.fieldName in source)) throw new Error(`The fake does not model ${info.parentType}.${info.fieldName}.`);
    return library.defaultFieldResolver(source, args, context, info);
  };
  if (!checked.has(query)) checked.set(query, check(query));
  const { document, ...invalid } = checked.get(query);
  const request = { document, variableValues: variables, operationName };
  const result = document ? await library.execute({ schema, rootValue, fieldResolver, ...request }) : invalid;
  const errors = result.errors?.map((error) => ({ type: error.originalError?.type, ...error.toJSON() }));
  for (const { type, message } of errors ?? []) if (!type) hub.violations.push(`GraphQL: ${message}`);
  return { data: result.data, errors };
}
