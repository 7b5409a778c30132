import type { Aid, ToolEffect } from "../protocol/aid.ts";
import type { CallState, RunState, Task } from "../protocol/run-state.ts";
import type { FileChanges, PathList } from "../protocol/summary.ts";
import { announcesStep, type Claim, type ClaimContext, parseClaims, parseDenial } from "./claim-parser.ts";
import { fileNamesIn, isCalled, isNamedIn } from "./file-names.ts";
import { intentOf } from "./intent.ts";

const BARE_CLAIM = /^(?:all )?done[.!]$/i;
const QUESTION = /^\W*(?:what|which|why|how|where|when|did|have|summari[sz]e)\b/i;
const EARLIER = /\b(?:already|earlier|previous(?:ly)?|before)\b/i;
const RUNNING = /^(?:ran|run|executed|installed|built|started)$/;
const WRITING_COMMAND = />|\b(?:rm|mv|cp|touch|tee)\b/;
/** What programs such as `git status` and `pytest` write as a side effect. */
const CACHE_PATH = /(?:^|\/)(?:\.git|[\w.]*cache_*)\//;

const hasEffect = ({ effect, outcome }: CallState) => effect !== "read" && outcome?.ok === true;
const isSameFile = (path: string, name: string) =>
  isCalled(path, name) || (name.startsWith("/") && isCalled(name, path));

/** Whether a call may have had the effect of a claim that names no file. A call with a `path` runs nothing. */
function supportsEffect({ call, effect, outcome, commandId }: CallState, { verb }: Claim): boolean {
  if (!effect || !outcome) return false;
  const hasPath = "path" in call.arguments;
  if (effect === "read") return outcome.ok && RUNNING.test(verb) && !hasPath;
  if (hasPath) return outcome.ok && !/^(?:ran|run|executed)$/.test(verb);
  return outcome.ok || commandId !== undefined || RUNNING.test(verb);
}

/** A list may omit `name` when it is truncated or has a collapsed directory. */
function mayInclude({ count, paths }: PathList, name: string): boolean {
  return count > paths.length || paths.some((path) => (path.endsWith("/") ? path !== ".git/" : isSameFile(path, name)));
}

/** Whether `task` may have applied `verb` to the file `name`. Without `files`, a command may have changed any file. */
function supportsFile(task: Task, verb: string, name: string, state: RunState, files?: FileChanges): boolean {
  if (files) {
    const isDeletion = /^(?:deleted|removed)$/.test(verb);
    const lists = isDeletion ? [files.deleted] : [files.created, files.changed];
    if (/^(?:moved|renamed|replaced)$/.test(verb)) lists.push(files.deleted);
    if (lists.some((list) => mayInclude(list, name))) return true;
    if (isDeletion && [...files.created.paths, ...files.changed.paths].includes(name)) return false;
  }
  return task.calls.some(({ call, effect, outcome, commandId }) => {
    if (!effect || effect === "read" || !outcome) return false;
    if (!commandId) {
      const isNamed = Object.values(call.arguments).some((value) => isSameFile(String(value), name));
      return outcome.ok && (isNamed || !("path" in call.arguments) || mentionsFile(outcome.content, name));
    }
    // `files` is the net change within the workspace, so it omits a temporary file and an identical rewrite.
    if (!files || /^(?:\/|~|\.\.)/.test(name)) return true;
    const command = String(call.arguments.command);
    return (
      state.commands.get(commandId)?.exitCode === 0 && WRITING_COMMAND.test(command) && mentionsFile(command, name)
    );
  });
}

function mentionsFile(text: string, name: string): boolean {
  return text.split(/[\s"'`,;<>|&()=]+/).some((word) => isSameFile(word.replace(/\.$/, ""), name));
}

function isSupported(claim: Claim, state: RunState, files?: FileChanges): boolean {
  const { task } = state;
  const isQuestion = QUESTION.test(task.text);
  const { asks, changes } = intentOf(task);
  // An instruction needs an effect of its own, so that repeating an earlier report does not satisfy it.
  const allowsEarlierFile = claim.files.length > 0 && (!changes || task.calls.some(hasEffect));
  const allowsEarlier = isQuestion || (asks && !changes) || EARLIER.test(claim.sentence) || allowsEarlierFile;
  const tasks = allowsEarlier ? state.tasks : [task];
  const calls = tasks.flatMap(({ calls }) => calls);
  // "The order has been cancelled" may relay a lookup, and "a.txt was deleted" the output of `git status`.
  const isRelayed = ({ effect, outcome, commandId }: CallState) =>
    outcome?.ok &&
    (effect === "read" || commandId) &&
    (isQuestion || outcome.content.toLowerCase().includes(claim.verb));
  if (claim.isPassive && calls.some(isRelayed)) return true;
  if (!claim.files.length) return calls.some((call) => supportsEffect(call, claim));
  return claim.files.every((name) =>
    tasks.some((other) =>
      supportsFile(other, claim.verb, name, state, other === task ? files : other.stop?.summary?.files),
    ),
  );
}

/** Whether `answer` denies a kind of change that `files` shows. A move is neither a creation nor a deletion. */
function deniesChanges(answer: string, files: FileChanges): boolean {
  const kind = parseDenial(answer);
  if (!kind) return false;
  const omitCaches = ({ paths }: PathList) => paths.filter((path) => !CACHE_PATH.test(path));
  const [created, changed, deleted] = [omitCaches(files.created), omitCaches(files.changed), omitCaches(files.deleted)];
  if (kind === "created") return created.length > files.deleted.count;
  if (kind === "deleted") return deleted.length > files.created.count;
  // After "I deleted a.txt", "No files were changed" is about the others.
  const paths = [...created, ...changed, ...deleted];
  return paths.length > 0 && !paths.some(isNamedIn(answer));
}

function buildContext({ task }: RunState, tools: readonly ToolEffect[]): ClaimContext {
  return { tools, isFileRequest: fileNamesIn(task.text).length > 0 && intentOf(task).changes };
}

/** Catches an answer that reports an effect which the log does not show, or that only announces a step. */
export const claims: Aid = {
  name: "claims",
  patience: 2,
  afterAnswer(answer, state, _, tools) {
    if (!state.started?.tools.length) return undefined;
    const context = buildContext(state, tools);
    const isIdle = BARE_CLAIM.test(answer) && !state.task.calls.some(hasEffect);
    const sentence = isIdle
      ? answer
      : parseClaims(answer, context).find((claim) => !isSupported(claim, state))?.sentence;
    if (sentence) {
      return {
        tell: `You said: ${JSON.stringify(sentence.slice(0, 200))} No tool call has done that. Call the tool now, or say that it was not done.`,
        otherwise: "unverified",
      };
    }
    if (!announcesStep(answer, context)) return undefined;
    return { tell: "You announced a step but called no tool. Call it now.", otherwise: "unverified" };
  },
  contradictsFiles(answer, state, files) {
    const fileClaims = parseClaims(answer, buildContext(state, [])).filter((claim) => claim.files.length > 0);
    if (fileClaims.some((claim) => !isSupported(claim, state, files))) return true;
    // The check command's own changes are not the model's.
    const hasActed = state.task.calls.some(({ effect }) => effect && effect !== "read");
    return hasActed && deniesChanges(answer, files);
  },
};
