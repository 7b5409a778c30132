import * as z from "zod";
import { CallwrightError } from "../../protocol/errors.ts";
import { undoOf } from "../../sandbox/undo/history.ts";
import { changedFiles, isUndone, listUndoChanges } from "../../sandbox/undo/runs.ts";
import { isUndoInTwoSteps, restoreFiles, undoAndLog } from "../../session/undo.ts";
import { action, folder, modelRef, text } from "../action.ts";
import type { Conversations } from "../conversations.ts";
import type { Services } from "../services.ts";

const id = text;
const agreed = z.array(text).default([]);
const prompt = z.string().regex(/\S/, "Say what you want done.");
const decision = z.union([
  z.strictObject({ verdict: z.enum(["once", "always"]) }),
  z.strictObject({ verdict: z.literal("deny"), reason: text.optional() }),
]);

const MAX_PREVIEWED_PATHS = 200;

/** `reverses` is the `undoId` of the operation to reverse; `redo` stands for that of the run's latest undo. */
const undoInput = {
  id,
  request: z.int().positive().optional(),
  all: z.boolean().optional(),
  redo: z.boolean().optional(),
  reverses: text.optional(),
};

export function runActions({ home, store }: Services, conversations: Conversations) {
  const find = (id: string) => store.runs.resolve(id);
  const release = (id: string) => conversations.get(id)?.[Symbol.asyncDispose]();

  function findUndoTarget({ id, request, all, redo, reverses }: z.infer<z.ZodObject<typeof undoInput>>) {
    const { id: runId, workspace, status } = find(id);
    if (!workspace) throw new CallwrightError("NOT_FOUND", "This run has no workspace, so there is nothing to undo.");
    if (status === "live") throw new CallwrightError("BUSY", "This run is still going. Stop it before you undo it.");
    return { home, workspace, runId, request, all, reverses: reverses ?? (redo ? undoOf(runId) : undefined) };
  }

  return {
    "runs.list": action({ search: z.string(), limit: z.int().positive() }, ({ search, limit }) =>
      store.runs.search(search, { limit }).map((run) => {
        const held = conversations.get(run.id);
        return { ...run, status: held?.isAsking ? "waiting" : run.status, serving: Boolean(held?.servers().length) };
      }),
    ),

    "runs.start": action(
      { prompt, agreed, agent: text.optional(), workspace: folder, model: modelRef.optional(), check: text.optional() },
      ({ prompt, agreed, ...setUp }) => conversations.start(setUp, prompt, agreed),
    ),

    "runs.send": action({ id, prompt, agreed }, ({ id, prompt, agreed }) =>
      conversations.carryOn(find(id).id, agreed, (session, options) => session.send(prompt, options)),
    ),

    /** With a decision, with an answer, or with neither after an interruption. */
    "runs.resume": action(
      { id, agreed, approval: z.strictObject({ digest: text, decision }).optional(), answer: text.optional() },
      ({ id, agreed, ...reply }) => {
        const held = conversations.get(id);
        if (held?.isAsking && reply.answer) return held.answer(reply.answer);
        return conversations.carryOn(find(id).id, agreed, (session, options) =>
          session.resume({ ...options, ...reply }),
        );
      },
    ),

    "runs.stop": action({ id }, ({ id }) => conversations.get(id)?.stop()),

    "runs.stopServer": action({ id, server: z.int() }, ({ id, server }) => conversations.get(id)?.stopServer(server)),

    "runs.delete": action({ id }, async ({ id }) => {
      await release(id);
      store.runs.delete(find(id).id);
    }),

    /** What one attempt sent to the model. */
    "runs.sent": action({ id, seq: z.int().min(0) }, ({ id, seq }) => {
      const [event] = store.runs.events(id, { after: seq - 1 });
      if (event?.type !== "turn.attempted") throw new CallwrightError("NOT_FOUND", `Event ${seq} is not an attempt.`);
      return { request: event.attempt.request, prompt: event.attempt.prompt };
    }),

    "runs.files": action({ id }, async ({ id }) => {
      const run = find(id);
      if (!run.workspace) return { changed: [], undone: false, canRedo: false };
      return {
        changed: await changedFiles(home, run.workspace, run.id),
        undone: isUndone(home, run.workspace, run.id),
        canRedo:
          listUndoChanges(home, run.workspace, run.id).lastId > 0 && !isUndone(home, run.workspace, undoOf(run.id)),
      };
    }),

    /** The paths that `runs.undo` would change, given the same input. */
    "runs.previewUndo": action(undoInput, async (input) => {
      const { restored } = await restoreFiles(findUndoTarget(input), true);
      const changes = restored.slice(0, MAX_PREVIEWED_PATHS).map(({ path, after }) => ({ path, isDeleted: !after }));
      return { count: restored.length, changes };
    }),

    "runs.undo": action(undoInput, async (input) => {
      const target = findUndoTarget(input);
      await conversations.freeFolder(target.workspace, target.runId);
      await release(target.runId);
      const hasEarlierStep = input.redo && isUndoInTwoSteps(store, target.runId);
      const { report } = await undoAndLog(store, target);
      const earlier = hasEarlierStep && !report.left.length ? (await undoAndLog(store, target)).report : undefined;
      conversations.changes.emit(target.runId);
      const { left, undoId } = earlier ?? report;
      return { restored: report.restored.length + (earlier?.restored.length ?? 0), left, undoId };
    }),
  };
}
