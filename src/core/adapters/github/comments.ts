import pRetry from "p-retry";
import { comment, inOrder } from "../../domain/advice.js";
import { marked, markerIn, type MarkerKind } from "../../domain/render/markers.js";
import { UserError } from "../../domain/user-error.js";
import { isNotFound, ONCE, statusOf, undefinedOn, type Client } from "./client.js";
import { loginOf, type Actor } from "./pulls.js";

interface Comment {
  id: number;
  body: string;
}

interface Listed {
  comments: {
    pageInfo: { hasNextPage: boolean };
    nodes: { fullDatabaseId: string; body: string; author: Actor | null }[];
  };
}

function commentsAfter(cursor: string): string {
  const comments = `comments(first: 100, after: ${cursor}) {
    pageInfo { hasNextPage endCursor }
    nodes { fullDatabaseId body author { login __typename } }
  }`;
  return `... on PullRequest { ${comments} } ... on Issue { ${comments} }`;
}

// Comments are listed by GraphQL, which has a budget of its own and can list many threads at once.
const COMMENTS = `query ($owner: String!, $repo: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) { issueOrPullRequest(number: $number) { ${commentsAfter("$cursor")} } }
}`;
const FIRST_COMMENTS = {
  field: "issueOrPullRequest",
  argument: "number",
  type: "Int!",
  selection: commentsAfter("null"),
};

/** No bot can comment on the thread. */
export class ThreadClosed extends UserError {
  constructor(thread: number) {
    super(
      `planlock cannot comment on #${thread}, which is locked, hidden or full.`,
      inOrder("Unlock its conversation", comment("plan")),
    );
  }
}

const isGone = (error: unknown): boolean => isNotFound(error) || statusOf(error) === 404 || statusOf(error) === 410;
const isLocked = (error: unknown): boolean =>
  statusOf(error) === 403 && /is locked|commenting is disabled/i.test(String(error));

const kindFor = (tag: string | undefined): MarkerKind => (tag ? "scope" : "plan");

/** Undefined for the plan comment of another scope. */
function looksOf({ body }: Comment, tag: string | undefined): string | undefined {
  const [value, prefix] = [markerIn(body, kindFor(tag)), tag ? `${tag}.` : ""];
  return value?.startsWith(prefix) ? value.slice(prefix.length) : undefined;
}

/** planlock's comments on pull requests and issues. */
export class Comments {
  /** Each thread's plan comment, once found. This spares a listing, which may lag behind this run's write. */
  private readonly planComments = new Map<string, Comment>();
  /** The listings that `lookAhead` began. */
  private ahead = new Map<number, Promise<Listed | undefined>>();

  constructor(
    private readonly client: Client,
    private readonly warn: (text: string) => void,
  ) {}

  /** Begins to look for these threads' plan comments, all at once. Its findings hold until the next call. */
  lookAhead(threads: number[], tag: string | undefined): void {
    const unknown = threads.filter((thread) => !this.planComments.has(`${thread} ${tag ?? ""}`));
    const found = this.client.readMany<number, Listed>(FIRST_COMMENTS, unknown);
    this.ahead = new Map(unknown.map((thread) => [thread, found.then((all) => all.get(thread))]));
  }

  /**
   * The value of the plan comment's marker, which identifies what the comment shows.
   * Undefined without such a comment.
   */
  async planShown(thread: number, tag?: string): Promise<string | undefined> {
    const comment = await this.planComment(thread, tag);
    return comment && looksOf(comment, tag);
  }

  async planText(thread: number, tag?: string): Promise<string | undefined> {
    return (await this.planComment(thread, tag))?.body;
  }

  /** Whether any scope has a plan comment on the thread. */
  async showsAnyPlan(thread: number): Promise<boolean> {
    return (await this.list(thread, "plan")).length > 0 || (await this.list(thread, "scope")).length > 0;
  }

  /** Keeps one comment per pull request and scope, edited in place. The first scope has no `tag`. */
  async showPlan(thread: number, looks: string, text: string, tag?: string): Promise<void> {
    const { octokit, repo, scrubber } = this.client;
    const [kind, value] = [kindFor(tag), tag ? `${tag}.${looks}` : looks];
    const body = marked(kind, value, scrubber.scrubOutgoing(text));
    const known = await this.planComment(thread, tag);
    const edit = (comment_id: number) => octokit.rest.issues.updateComment({ ...repo, comment_id, body });
    const edited = known && (await this.on(thread, () => edit(known.id).catch(undefinedOn(404))));
    const { id } = edited?.data ?? (await this.create(thread, body, kind, value));
    this.planComments.set(`${thread} ${tag ?? ""}`, { id, body });
  }

  /** Posts one reply on a topic, however many steps or runs try to post it. */
  reply(thread: number, topic: string, text: string): Promise<void> {
    return this.unlessClosed(async () => {
      if (await this.find(thread, "reply", topic)) return;
      await this.create(thread, marked("reply", topic, this.client.scrubber.scrubOutgoing(text)), "reply", topic);
    });
  }

  /** Keeps one reply on a topic, edited in place. */
  keep(thread: number, topic: string, text: string): Promise<void> {
    const { octokit, repo, scrubber } = this.client;
    const body = marked("reply", topic, scrubber.scrubOutgoing(text));
    return this.unlessClosed(async () => {
      const known = await this.find(thread, "reply", topic);
      if (!known) await this.create(thread, body, "reply", topic);
      else await this.on(thread, () => octokit.rest.issues.updateComment({ ...repo, comment_id: known.id, body }));
    });
  }

  async react(comment_id: number, content: "eyes" | "confused"): Promise<void> {
    const { octokit, repo } = this.client;
    const react = () => octokit.rest.reactions.createForIssueComment({ ...repo, comment_id, content });
    await this.client.needing("issues: write", react).catch((error: unknown) => {
      // The comment may have been deleted since.
      if (!isGone(error) && !isLocked(error)) throw error;
    });
  }

  private async planComment(thread: number, tag: string | undefined): Promise<Comment | undefined> {
    const known = this.planComments.get(`${thread} ${tag ?? ""}`);
    if (known) return known;
    const { octokit, repo } = this.client;
    const listed = await this.list(thread, kindFor(tag), await this.ahead.get(thread));
    const [first, ...doubles] = listed.filter((each) => looksOf(each, tag));
    // Two racing runs can each create a plan comment, so the later ones are deleted.
    for (const { id: comment_id } of doubles)
      await this.on(thread, () => octokit.rest.issues.deleteComment({ ...repo, comment_id }).catch(undefinedOn(404)));
    if (first) this.planComments.set(`${thread} ${tag ?? ""}`, first);
    return first;
  }

  private create(issue_number: number, body: string, kind: MarkerKind, value: string): Promise<{ id: number }> {
    const { octokit, repo } = this.client;
    const create = async () => (await octokit.rest.issues.createComment({ ...repo, issue_number, body, ...ONCE })).data;
    return this.on(issue_number, () =>
      this.client.createOnce<{ id: number }>(create, () => this.find(issue_number, kind, value)),
    );
  }

  private async find(thread: number, kind: MarkerKind, value: string): Promise<Comment | undefined> {
    return (await this.list(thread, kind)).find(({ body }) => markerIn(body, kind) === value);
  }

  private async list(thread: number, kind: MarkerKind, firstPage?: Listed): Promise<Comment[]> {
    const { comments } = firstPage?.comments.pageInfo.hasNextPage === false ? firstPage : await this.listAll(thread);
    const withMarker = comments.nodes
      .filter(({ body }) => body.startsWith(`<!-- planlock:${kind} `))
      .map(({ fullDatabaseId, body, author }) => ({
        id: Number(fullDatabaseId),
        body,
        user: author && { login: loginOf(author) },
      }));
    return (await this.client.ours(withMarker)).filter(({ body }) => markerIn(body, kind) !== undefined);
  }

  private async listAll(number: number): Promise<Listed> {
    const { octokit, repo } = this.client;
    const { repository } = await this.on(number, () =>
      octokit.graphql.paginate<{ repository: { issueOrPullRequest: Listed } }>(COMMENTS, { ...repo, number }),
    );
    return repository.issueOrPullRequest;
  }

  private async on<T>(thread: number, call: () => Promise<T>): Promise<T> {
    try {
      // A new thread may seem not to exist for a moment.
      const retry = { retries: 1, minTimeout: 1000, shouldRetry: ({ error }: { error: Error }) => isGone(error) };
      return await pRetry(() => this.client.needing("pull-requests: write", call), retry);
    } catch (error) {
      throw isGone(error) || isLocked(error) ? new ThreadClosed(thread) : error;
    }
  }

  /** A reply that no retry could post must not hold up what follows it. */
  private async unlessClosed(post: () => Promise<void>): Promise<void> {
    try {
      await post();
    } catch (error) {
      if (!(error instanceof ThreadClosed)) throw error;
      this.warn(error.message);
    }
  }
}
