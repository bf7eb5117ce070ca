import { undefinedOn, type Client } from "./client.js";

/** Reads teams with a separate token, since a job's token cannot read an organisation. */
export class Teams {
  constructor(private readonly client: Client | undefined) {}

  /** `team` is `slug` or `organisation/slug`. Undefined where it cannot be read, which is not the same as empty. */
  async membersOf(team: string): Promise<string[] | undefined> {
    if (!this.client) return undefined;
    const { octokit, repo } = this.client;
    const [team_slug = "", org = repo.owner] = team.split("/").reverse();
    const members = await octokit
      .paginate(octokit.rest.teams.listMembersInOrg, { org, team_slug, per_page: 100 })
      .catch(undefinedOn(401, 403, 404));
    return members?.map(({ login }) => login.toLowerCase());
  }
}
