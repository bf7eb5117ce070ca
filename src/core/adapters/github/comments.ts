import { marked, markerIn, type MarkerKind } from "../../domain/render/markers.js";
import { ONCE, undefinedOn, type Client } from "./client.js";

interface Comment {
  id: number;
  body: string;
}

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

  constructor(private readonly client: Client) {}

  /**
   * The value of the plan comment's marker, which identifies what the comment shows.
   * Undefined without such a comment.
   */
  async planShown(thread: number, tag?: string): Promise<string | undefined> {
    const comment = await this.planComment(thread, tag);
    return comment && looksOf(comment, tag);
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
    const edited = known && (await this.writing(() => edit(known.id).catch(undefinedOn(404))));
    const { id } = edited?.data ?? (await this.create(thread, body, kind, value));
    this.planComments.set(`${thread} ${tag ?? ""}`, { id, body });
  }

  /** Posts one reply on a topic, however many steps or runs try to post it. */
  async reply(thread: number, topic: string, text: string): Promise<void> {
    if (await this.find(thread, "reply", topic)) return;
    await this.create(thread, marked("reply", topic, this.client.scrubber.scrubOutgoing(text)), "reply", topic);
  }

  /** Keeps one reply on a topic, edited in place. */
  async keep(thread: number, topic: string, text: string): Promise<void> {
    const { octokit, repo, scrubber } = this.client;
    const body = marked("reply", topic, scrubber.scrubOutgoing(text));
    const known = await this.find(thread, "reply", topic);
    if (known) await this.writing(() => octokit.rest.issues.updateComment({ ...repo, comment_id: known.id, body }));
    else await this.create(thread, body, "reply", topic);
  }

  async react(comment_id: number, content: "eyes" | "confused"): Promise<void> {
    const { octokit, repo } = this.client;
    const react = () => octokit.rest.reactions.createForIssueComment({ ...repo, comment_id, content });
    // The comment may have been deleted since.
    await this.client.needing("issues: write", () => react().catch(undefinedOn(404)));
  }

  private async planComment(thread: number, tag: string | undefined): Promise<Comment | undefined> {
    const known = this.planComments.get(`${thread} ${tag ?? ""}`);
    if (known) return known;
    const { octokit, repo } = this.client;
    const [first, ...doubles] = (await this.list(thread, kindFor(tag))).filter((each) => looksOf(each, tag));
    // Two racing runs can each create a plan comment, so the later ones are deleted.
    for (const { id } of doubles) {
      await this.writing(() => octokit.rest.issues.deleteComment({ ...repo, comment_id: id }).catch(undefinedOn(404)));
    }
    if (first) this.planComments.set(`${thread} ${tag ?? ""}`, first);
    return first;
  }

  private create(issue_number: number, body: string, kind: MarkerKind, value: string): Promise<{ id: number }> {
    const { octokit, repo } = this.client;
    const create = async () => (await octokit.rest.issues.createComment({ ...repo, issue_number, body, ...ONCE })).data;
    return this.writing(() =>
      this.client.createOnce<{ id: number }>(create, () => this.find(issue_number, kind, value)),
    );
  }

  private async find(thread: number, kind: MarkerKind, value: string): Promise<Comment | undefined> {
    return (await this.list(thread, kind)).find(({ body }) => markerIn(body, kind) === value);
  }

  private async list(issue_number: number, kind: MarkerKind): Promise<Comment[]> {
    const { octokit, repo } = this.client;
    const all = await this.writing(() =>
      octokit.paginate(octokit.rest.issues.listComments, { ...repo, issue_number, per_page: 100 }),
    );
    const ours = await this.client.ours(all.filter(({ body }) => body?.startsWith(`<!-- planlock:${kind} `)));
    return ours.map(({ id, body = "" }) => ({ id, body })).filter(({ body }) => markerIn(body, kind) !== undefined);
  }

  private writing<T>(call: () => Promise<T>): Promise<T> {
    return this.client.needing("pull-requests: write", call);
  }
}
