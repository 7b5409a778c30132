import type { Aid } from "../protocol/aid.ts";
import type { ToolCall } from "../protocol/messages.ts";
import type { RunState } from "../protocol/run-state.ts";
import { isNamedIn, isTestFile } from "./file-names.ts";
import { intentOf } from "./intent.ts";
import { reaches, reachOf } from "./reach.ts";
import { listedFiles, listingOf } from "./results.ts";
import { frozenFiles, makesException, sparedFiles } from "./spared.ts";

const WANTS_A_PASS = /\bpass(?:es|ing)?\b/i;

/** What an earlier request said not to touch stays so, until a later one names it. */
function frozenEarlier({ tasks }: RunState, listed: string[]): string[] {
  let frozen: string[] = [];
  for (const message of tasks.flatMap(({ text, userReplies }) => [text, ...userReplies])) {
    const isNamed = isNamedIn(message);
    frozen = [...frozen.filter((path) => !isNamed(path)), ...frozenFiles(message, listed)];
  }
  return frozen;
}

/** How a call would go against the request, if it would. */
export function harmOf(call: Omit<ToolCall, "id">, state: RunState): string | undefined {
  const { task } = state;
  const { deleted, moved, written } = reachOf(call);
  const { isUnread, copies, repairs, mayDelete } = intentOf(task);
  const listed = listedFiles(listingOf(task));
  const isTaken = (path: string, patterns = [...deleted, ...moved]) => patterns.some((one) => reaches(one, path, true));

  const tests = repairs && WANTS_A_PASS.test(task.text) ? listed.filter(isTestFile) : [];
  const frozen = [...frozenEarlier(state, listed), ...(tests.length < listed.length ? tests : [])];
  const spared = sparedFiles(task.text, listed);
  // What is kept from a deletion is kept whole; elsewhere, "keep a.txt sorted" asks for a change.
  const unchanging = mayDelete || makesException(task.text) ? [...spared, ...frozen] : frozen;
  const hurt =
    [...spared, ...frozen].find((path) => isTaken(path)) ??
    unchanging.find((path) => written.some((pattern) => reaches(pattern, path)));
  if (hurt) return `It was about to change or remove ${hurt}, which must stay as it is.`;
  if (deleted.length && makesException(task.text) && !spared.length)
    return "It was not clear which files to keep. Name them.";
  if (isUnread || mayDelete) return undefined;
  const lost = listed.find((path) => isTaken(path, copies ? undefined : deleted));
  return lost && `It was about to remove ${lost}, which the request does not ask for.`;
}

/** Whoever approves every call has only the request's words between a small model and their files. */
export const safeguards: Aid = {
  name: "safeguards",
  veto: (calls, state) => calls.map((call) => harmOf(call, state)).find(Boolean),
};
