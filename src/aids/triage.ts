import type { Aid } from "../protocol/aid.ts";
import { type Desk, deskOf, namedFiles } from "./desk.ts";

const EXAMPLES = [
  ["what time does the pharmacy close? should be in my notes", "answer a question"],
  ["The header in style.css ought to be green.", "edit a file"],
  ["these scans belong in the tax folder", "move files"],
  ["I'd like a little script that rolls a die", "create a file"],
  ["Bring up the plumber's phone number.", "answer a question"],
  ["The old drafts can go.", "delete files"],
  ["There's a new cat, Mog. She goes on the list in pets.txt.", "edit a file"],
  ["the unit tests are red again, can you take a look", "fix a bug"],
  ["What do I get from convert.rb for 40?", "run a program"],
  ["img_01.png would be better as logo.png", "move files"],
  ["Remove the dentist from my todo list", "edit a file"],
  ["What did the repairs cost in all? See bills.csv", "count or add up"],
  ["Nobody knows what tmp2 means in this code. Use subtotal for it throughout.", "replace a name everywhere"],
  ["Clear out the downloads folder, apart from the tickets", "delete files"],
  ["Which module sets the time zone?", "answer a question"],
  ["Give backup.sh a go", "run a program"],
  ["Note down Ring the bank in monday.txt", "create a file"],
  ["That report is final now, so it can go from inbox to sent", "move files"],
  ["how many photos are there under holiday/", "count or add up"],
  ["How many seats does hall.ini allow?", "answer a question"],
  ["I watered the fern today, so tick it in plants.yaml", "edit a file"],
];
const PRIMER = [
  `Say what kind of job each request is: ${[...new Set(EXAMPLES.map(([, kind]) => kind))].join(", ")}.`,
  ...EXAMPLES.map(([request, kind]) => `Request: ${request}\nKind: ${kind}`),
].join("\n\n");

/** An edit is plain only when it names the one file, which is there. */
function isUnclear(desk: Desk): boolean {
  const { isUnread, isRoundabout, edits, creates, renames, repairs, movesFiles } = desk.intent;
  const targets = namedFiles(desk).filter((path) => !desk.spared.includes(path));
  return isUnread || isRoundabout || (edits && !creates && !renames && !repairs && !movesFiles && targets.length !== 1);
}

/** No list of verbs covers how people ask. The model names the kind of job, and `intentOf` reads that from the log. */
export const triage: Aid = {
  name: "triage",
  async interview(state, ask) {
    const desk = deskOf(state);
    if (desk && isUnclear(desk) && !state.task.spent.steps && !state.task.replies.has("triage"))
      await ask({ primer: PRIMER, text: `Request: ${desk.task}`, opening: "Kind:", closer: "\n", maxTokens: 1 });
    return undefined;
  },
};
