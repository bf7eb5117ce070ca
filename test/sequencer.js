import sequencer from "@jest/test-sequencer";

const isStories = ({ path }) => Number(path.endsWith("stories.test.js"));

/** The stories are the longest file by far. Started last, they would leave the other workers idle for minutes. */
export default class StoriesFirst extends (sequencer.default ?? sequencer) {
  async sort(tests) {
    return (await super.sort(tests)).toSorted((a, b) => isStories(b) - isStories(a));
  }
}
