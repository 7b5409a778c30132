import type { Task } from "../protocol/run-state.ts";
import { fileNamesIn, withoutFileNames } from "./file-names.ts";
import { changedNothing } from "./results.ts";

const CLAUSE_START = String.raw`(?:^|[.,;:!?]\s+|\b(?:and|then|please|you|now|also|so|just)\s+)`;
const opening = (verbs: string) => new RegExp(String.raw`${CLAUSE_START}(?:${verbs})\b(?!\.\w)`, "i");

const CREATES = opening("create|write|make|add(?! up)|put|save|store|record|implement|build|set up|generate|convert");
const EDITS = opening(
  "add(?! up)|append|insert|set(?! up)|change|update|edit|modify|replace|fix|correct|repair|rename|delete|remove|sort|turn|bump|implement|increase|decrease|raise|lower|enable|disable|swap",
);
const OTHER_CHANGES = opening("move|copy|install|erase|get rid of");
/** After a comma, "which" and "where" go on with a description. */
const ASKS = opening(
  "(?:(?:at|in|on|for) )?what|(?<!, )(?:which|who|when|where)(?! (?:I|we|you|it)\\b)|why|how|tell me|let me know|report|find|look up|show|list|count|add up|summari[sz]e|explain|describe|read|open",
);
const RUNS = opening("run|execute|start (?:it|the server)");
const ASKS_FOR_OUTPUT = /\b(?:output of|of running)\b|\bwhat (?:does|will|would) \S+\.\w+ (?:print|output)\b/i;
const MOVES = /\b(?:rename|move)\b/i;
const REMOVING = "delete|remove|erase|get rid of|clear out|clean out|throw (?:away|out)|wipe";
const REMOVES = new RegExp(String.raw`\b(?:${REMOVING}|bin|trash)\b`, "i");
const NOT_REMOVING = new RegExp(String.raw`\b(?:not|never|don['’]t) (?:${REMOVING}|drop|overwrite|replace)\b`, "gi");
const DROPS_LINES = new RegExp(
  String.raw`\b(?:${REMOVING}|drop)\b(?:(?<one> (?:the|that) (?:\S+ )?(?:line|row|item|entry))|[^.]{0,30}\b(?:lines?|rows?|items?|entry|entries))\b`,
  "i",
);
const TIDIES =
  /\b(?:clean|clear|tidy|empty|purge|prune|drop|discard|rm|no longer|any ?more|from scratch|reinstall|rebuild)\b/i;
/** What goes is then a part of the file. */
const OUT_OF_FILE = /\b(?:from|out of|off|in) (?:the |my )?[\w./-]+\.[a-z]{1,5}\b/i;
const MOVES_FILES =
  /\b(?:rename|move|copy|delete|remove|erase|get rid of)\s+(?:(?:the|all|every|only|file)\s+)*(?:[\w./-]+\.[a-z]{1,5}\b(?!\()|(?:(?!lines?\b)\S+\s+){0,2}files?\b)/i;
const MENDS = /\b(?:fix|repair)\b|\b(?:make|get)\b[^\n]{1,80}\bpass\b/i;
const FAILS = /(?:\btests?|\.\w+`?) (?:(?:is|are|keeps?) (?:failing|broken|crashing)|fails?|crashes)\b/i;
const TO_FOLDER = /\b(?:go|goes|belongs?) (?:in|into|to) (?:an?|the) (?:\S+ )?(?:folder|directory)\b/i;
const NEW_NAME =
  /^rename \S+ \S+\.\w+ (?:to|as) |^give \S.{0,80} (?:a|the) (?:\w+ )?name\b|\bbe (?:called|named|renamed) (?:to )?\S+\.\w/i;
const FAULT = /\b(?:fail|pass|crash|bug|error|wrong|broken)/i;
const COMPUTES =
  /\b(?:sum|total of|in total|in all|altogether|add up|average|mean of|count|how many (?:lines|rows|words|entries|times|(?:\S+ )?files))\b/i;
const ADDS =
  /\b(?:add(?! up)|append|insert|as well|another|a second|needs an?)\b|\b(?:at|to|on) the (?:bottom|end) of\b/i;
const DISCARDS = /\b(?:overwrite|rewrite|replace|clear|empty|remove|delete|drop|take|only|translate|convert)\b/i;
const RENAMES = /\brename\b|\bshould be (?:called|named)\b|\breplace (?:every|each|all|the word|["'`“‘])/i;
const EVERYWHERE = /\b(?:everywhere|throughout|across|wherever)\b/i;
/** It ends in a question mark, and asks for nothing to be told. */
const POLITE = /\b(?:can|could|would|will) you\b/i;

export type Intent = ReturnType<typeof intentOf>;

/**
 * A rough reading of an English request, used only to steer: by its verbs, or else by the kind that the model named
 * in `triage`. That kind is often wrong, so "delete" counts only beside a word for it, and "edit" only if a file is named.
 */
export function intentOf({ text, replies }: { text: string; replies?: Task["replies"] }) {
  const hasAskingWord = ASKS.test(text);
  const guess = /\w+$/.exec(replies?.get("triage") ?? "")?.[0];
  // A question must not become a change by the model's mistake.
  const kind = hasAskingWord && !EDITS.test(text) && !/^(?:run|count)$/.test(guess ?? "") ? undefined : guess;
  const words = withoutFileNames(text).replace(NOT_REMOVING, "");
  const named = fileNamesIn(text).length;
  const isFiling = TO_FOLDER.test(text) && !CREATES.test(text) && !hasAskingWord;
  const dropped = DROPS_LINES.exec(words)?.groups;
  const cutsText = (kind === "delete" && OUT_OF_FILE.test(text)) || (dropped !== undefined && !hasAskingWord);
  const isPurge = kind === "delete" && REMOVES.test(text) && !cutsText;
  const isMove = isFiling || isPurge || kind === "move" || (NEW_NAME.test(text) && named > 1);
  const renames = RENAMES.test(text) || kind === "replace" || (kind === "edit" && EVERYWHERE.test(text));
  const repairs = (MENDS.test(text) && FAULT.test(text)) || (FAILS.test(text) && !hasAskingWord) || kind === "fix";
  const creates = CREATES.test(text) || kind === "create";
  const adds = ADDS.test(words);
  const edits =
    EDITS.test(text) ||
    repairs ||
    (!hasAskingWord && (adds || /\bshould (?:be|say|have)\b/i.test(text))) ||
    (kind === "edit" && named > 0) ||
    cutsText ||
    renames;
  const changes = edits || creates || isMove || OTHER_CHANGES.test(text);
  const endsAsQuestion = !changes && !POLITE.test(text) && text.trimEnd().endsWith("?");
  const asks = hasAskingWord || endsAsQuestion || kind === "answer" || kind === "count";
  const runsAt = text.search(RUNS);
  const runs = runsAt >= 0 || ASKS_FOR_OUTPUT.test(text) || kind === "run";
  const movesFiles = isMove || (changes && MOVES_FILES.test(text));
  return {
    isUnread: !asks && !changes && !runs,
    /** Its verb comes after other words, where it may mean something else. */
    isRoundabout: [CREATES, EDITS, OTHER_CHANGES, ASKS, RUNS].every((verbs) => text.search(verbs) !== 0),
    asks,
    isQuestion: asks && !changes,
    changes,
    creates,
    edits,
    repairs,
    adds,
    renames,
    respells: /spel[lt]|typo/i.test(words),
    dropsLines: dropped && (dropped.one ? "one" : "some"),
    /** Text may rightly be lost. */
    discards: DISCARDS.test(words) || cutsText,
    /** A file that is not there is then a mistake of the user's, and not one to make. */
    needsFile: kind === "edit" && EDITS.test(text) && !creates && !adds,
    movesFiles,
    removesFiles: movesFiles && REMOVES.test(text),
    mayDelete: REMOVES.test(words) || kind === "delete" || TIDIES.test(words),
    copies: /\b(?:copy|duplicate|back up)\b/i.test(words) && !MOVES.test(words),
    computes: (COMPUTES.test(text) || kind === "count") && !edits,
    runs,
    runsFirst: runsAt === 0,
  };
}

/** Whether a call that is more than a read has had an effect. */
export function hasActed({ calls }: Task): boolean {
  return calls.some(({ effect, outcome }) => effect !== "read" && outcome?.ok && !changedNothing(outcome.content));
}

export function hasCalled({ calls }: Task, tool: string): boolean {
  return calls.some(({ call }) => call.name === tool);
}
