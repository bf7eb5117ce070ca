import { parse } from "../config/files.js";

export const rulesOf = (config) => parse(JSON.stringify(config));

/** `ruleTags` are the tags that the default branch gives it. */
export const stack = (tags = [], ruleTags = tags) => ({
  name: "app",
  dir: "app",
  tags,
  ruledAs: [{ dir: "app", tags: ruleTags }],
});

export const people = ({ roles = {}, teams = {} } = {}) => ({
  roles: new Map(Object.entries(roles)),
  teams: new Map(Object.entries(teams)),
});
