import { loadAgent } from "../config/agents.ts";
import { homeFolder } from "../config/home.ts";
import { CallwrightError, messageOf } from "../protocol/errors.ts";
import { realPath } from "../sandbox/files/workspace.ts";
import { type PastRun, pastRun } from "../session/session.ts";
import { openStore, type Store } from "../store/store.ts";
import { readInput } from "./input.ts";
import { catchInterrupt } from "./interrupt.ts";
import { readText } from "./keyboard.ts";
import { hasTerminal } from "./person.ts";
import { openTerminalSession, type RunFlags, type TerminalSession } from "./terminal-session.ts";
import { note } from "./view.ts";

export async function runCommand(words: string[], flags: RunFlags & { continue?: boolean }): Promise<number> {
  const conversing = !words.length && hasTerminal();
  const prompt = words.length || conversing ? words.join(" ") : await readInput();
  if (!conversing && !prompt.trim())
    throw new CallwrightError("USAGE", 'Say what you want done: callwright run "PROMPT".');

  using store = openStore(homeFolder());
  const past = flags.continue ? await latestRun(store, flags) : undefined;
  const readOnly = flags.readOnly ?? past?.settings.readOnly;
  if (readOnly && !flags.readOnly) note("That run is read-only, and stays so. --no-read-only lets it change files.");
  await using session = await openTerminalSession(store, { ...flags, readOnly, keep: flags.keep || conversing }, past);
  if (conversing) return await converse(session);
  return await finish(session, await session.send(prompt), flags);
}

export async function resumeCommand(id: string, flags: RunFlags & { answer?: string }): Promise<number> {
  using store = openStore(homeFolder());
  const past = pastRun(store, store.runs.resolve(id).id);
  if (!past.workspace)
    throw new CallwrightError("USAGE", `Run ${past.id} has no workspace; resume it from the program that began it.`);
  const { readOnly, check, allowNet = [] } = past.settings;
  await using session = await openTerminalSession(
    store,
    { check, ...flags, readOnly, allowNet: [...allowNet, ...(flags.allowNet ?? [])] },
    past,
  );
  return await finish(session, await session.resume(flags.answer), flags);
}

async function latestRun(store: Store, { agent, workspace }: RunFlags): Promise<PastRun> {
  const { profile } = await loadAgent(agent, { home: homeFolder(), workspace });
  const latest = store.runs.latest({ workspace: realPath(profile.workspace), agent: agent && profile.name });
  if (latest) return pastRun(store, latest.id);
  throw new CallwrightError("NOT_FOUND", `There is no earlier run in ${profile.workspace}; leave out --continue.`);
}

/** Ctrl-C stops the reply in progress; at the prompt, it or Ctrl-D ends the conversation. */
async function converse(session: TerminalSession): Promise<number> {
  note("Say what you want done. Ctrl-C stops a reply; /undo reverts the latest request; Ctrl-D leaves.");
  const history: string[] = [];
  for (;;) {
    const prompt = await nextPrompt(history);
    if (prompt === undefined || /^\/?(exit|quit)$/i.test(prompt)) return 0;
    const [undoCommand, argument] = /^\/undo(?:\s+(.+))?$/is.exec(prompt) ?? [];
    if (undoCommand) await runUndoCommand(session, argument);
    else if (prompt) await session.send(prompt);
  }
}

/** A failure is reported, and the conversation goes on. */
async function runUndoCommand(session: TerminalSession, argument: string | undefined): Promise<void> {
  if (argument && !/^[1-9]\d*$/.test(argument)) return note("Usage: /undo, or /undo N for the request with number N.");
  await session.undoRequest(argument ? Number(argument) : undefined).catch((error: unknown) => note(messageOf(error)));
}

async function nextPrompt(history: string[]): Promise<string | undefined> {
  using interrupt = catchInterrupt();
  return (await readText("› ", interrupt.signal, history))?.trim();
}

async function finish(session: TerminalSession, exitCode: number, { keep }: RunFlags): Promise<number> {
  const jobs = session.describeRunningJobs();
  if (!keep || !jobs.length || exitCode === 130) return exitCode;
  note(`${jobs.join("\n")}\nCtrl-C stops them.`);
  using interrupt = catchInterrupt();
  await session.idle(interrupt.signal);
  if (!interrupt.signal.aborted) note("The servers have ended.");
  return exitCode;
}
