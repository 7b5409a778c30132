// Summaries of the messages that a compaction removes. They are built from the log, so they cost no inference and
// cannot report work that was not done.
import { truncateText } from "../protocol/message-history.ts";
import { formatUnfinishedReason } from "../protocol/model-notes.ts";
import type { CallState, RunState, Task } from "../protocol/run-state.ts";
import { formatCommand, formatCommandOutcome, formatFileChanges } from "../protocol/summary-text.ts";

/** Characters for each part of an entry, tried in this order until all entries fit. */
const FIELD_LENGTHS = [800, 400, 200, 100, 60];
const MIN_FIELD_LENGTH = 60;
const MAX_LISTED_UNDOS = 3;
const HISTORY_HEADING =
  "Summary of earlier requests. They are history: I will not act on them again unless asked. Rules that the user set still apply.";
const PROGRESS_HEADING = "[Earlier steps were removed to save space. For this request I have already made these calls:";

const quoteText = (text: string, maxLength: number) => JSON.stringify(truncateText(text.trim(), maxLength));

function formatCall({ call, outcome, question, approval, commandId }: CallState, state: RunState): string {
  const { command, path, pattern } = call.arguments;
  const subject = command ?? pattern ?? path ?? call.arguments;
  const label = `${call.name} ${truncateText(JSON.stringify(subject), 100)}`;
  const status = commandId === undefined ? undefined : state.commands.get(commandId);
  if (status) return `${label} ${formatCommandOutcome(status)}`;
  if (question?.answer) return `${label}: the user replied ${quoteText(question.answer, 300)}`;
  const denialReason = approval?.decision?.verdict === "deny" && approval.decision.reason;
  if (denialReason) return `${label}: the user denied it with ${quoteText(denialReason, 300)}`;
  return outcome?.ok ? `${label}: ok` : `${label}: ${outcome?.error.code ?? "not run"}`;
}

const isPlainRead = ({ effect, question }: CallState) => effect === "read" && !question;

function formatRequest(task: Task, state: RunState, fieldLength: number): string {
  const { number, text, stop, calls, userReplies } = task;
  const fileChanges = stop?.summary?.files ? formatFileChanges(stop.summary.files) : [];
  const effects = calls.filter((call) => !isPlainRead(call)).map((call) => formatCall(call, state));
  const actions = [...fileChanges, ...effects].join("; ");
  const caveat = stop?.claims === "unverified" ? ", which no call supports" : "";
  return [
    `${number}. The user asked ${quoteText([text, ...userReplies].join("\n"), fieldLength)}.`,
    actions && `Done: ${truncateText(actions, fieldLength)}.`,
    stop?.answer === undefined
      ? formatUnfinishedReason(stop?.why)
      : `I answered ${quoteText(stop.answer, fieldLength)}${caveat}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function formatUndos(undos: RunState["undos"]): string[] {
  return undos.slice(-MAX_LISTED_UNDOS).map(({ afterRequest, files }) => {
    const effect = truncateText(formatFileChanges(files).join("; "), 200);
    return `After request ${afterRequest} the user ran undo or redo. Its effect: ${effect}.`;
  });
}

/** Returns the last of `lines` that fit into `maxLength` characters. */
function takeLastLines(lines: string[], maxLength: number): string[] {
  let length = 0;
  const lastOmitted = lines.findLastIndex((line) => {
    length += line.length + 1;
    return length > maxLength;
  });
  return lines.slice(lastOmitted + 1);
}

/** Summarizes the first `requestCount` requests in at most `maxLength` characters. */
export function summarizeEarlierRequests(state: RunState, requestCount: number, maxLength: number): string {
  const tasks = state.tasks.slice(0, requestCount);
  const running = [...state.commands.values()].filter(({ status }) => status === "running");
  const notes = [
    ...formatUndos(state.undos.filter(({ afterRequest }) => afterRequest <= requestCount)),
    ...running.map((status) => `${formatCommand(status).text}.`),
  ];
  const joinLines = (entries: string[]) => [HISTORY_HEADING, ...notes, ...entries].join("\n");

  let entries: string[] = [];
  for (const fieldLength of FIELD_LENGTHS) {
    // A follow-up most often refers to the latest request.
    entries = tasks.map((task) =>
      formatRequest(task, state, task.number === requestCount ? 2 * fieldLength : fieldLength),
    );
    if (joinLines(entries).length <= maxLength) return joinLines(entries);
  }
  // The first request tends to set the goal and the rules.
  const [first = "", ...later] = entries;
  const latest = takeLastLines(later, maxLength - joinLines([first]).length - MIN_FIELD_LENGTH);
  const gap = latest.length < later.length ? [`(${later.length - latest.length} requests are omitted here.)`] : [];
  return truncateText(joinLines([first, ...gap, ...latest]), maxLength);
}

/** Summarizes the current request's removed `calls` in at most `maxLength` characters. Reads are omitted first. */
export function summarizeProgress(state: RunState, calls: CallState[], maxLength: number): string {
  const notes = [
    ...state.task.userReplies.map((reply) => `The user added: ${quoteText(reply, 300)}`),
    ...formatUndos(state.undos.filter(({ afterRequest }) => afterRequest === state.task.number)),
  ];
  const listLength = maxLength - [PROGRESS_HEADING, ...notes].join("\n").length - MIN_FIELD_LENGTH;
  const formatCalls = (selected: CallState[]) => selected.map((call) => `- ${formatCall(call, state)}`);
  const [all, effects] = [formatCalls(calls), formatCalls(calls.filter((call) => !isPlainRead(call)))];
  const listed = takeLastLines(effects.length && all.join("\n").length >= listLength ? effects : all, listLength);
  const omitted = calls.length - listed.length;
  const rest = omitted ? [`- ${omitted} other calls`] : calls.length ? [] : ["- none"];
  return truncateText(`${[PROGRESS_HEADING, ...listed, ...rest, ...notes].join("\n")}]`, maxLength);
}
