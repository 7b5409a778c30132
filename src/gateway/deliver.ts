import { CallwrightError } from "../protocol/errors.ts";
import type { Model } from "../protocol/model.ts";
import { problemText } from "../turn/judge.ts";
import type { TurnRequest } from "../turn/plan.ts";
import { type Turn, takeTurn } from "../turn/turn.ts";
import type { Dialect, Exchange, Frames } from "./dialect.ts";
import type { Outlet } from "./outlet.ts";
import type { Trace } from "./report.ts";

/** Node's `fetch` gives up on a response that has not begun after five minutes. */
const DOCUMENT_PATIENCE_MS = 240_000;

interface Delivery {
  frames: Frames;
  outlet: Outlet;
  trace: Trace;
  signal: AbortSignal;
}

/** Takes a turn and sends it as it comes. Throws when no attempt was usable. */
export async function deliverTurn(model: Model, request: TurnRequest, delivery: Delivery): Promise<void> {
  const { frames, outlet, trace, signal } = delivery;
  // Where a call is required, prose is the very fault that a retry corrects, so it waits for the verdict.
  const holdsText = request.toolChoice === "required" || typeof request.toolChoice === "object";
  const send = (kind: "text" | "reasoning", text: string) => {
    if (!text) return;
    trace.firstTokenMs ??= performance.now() - trace.started;
    outlet.write(frames[kind](text));
  };
  const turn = await takeTurn(model, request, {
    signal,
    onText: holdsText ? undefined : (text) => send("text", text),
    onReasoning: (text) => send("reasoning", text),
    onAttempt: (attempt) => void trace.attempts.push(attempt),
  });
  trace.turn = turn;
  if (!turn.ok && !hadNoRoom(turn)) {
    const cause = problemText(turn.problems).replaceAll("\n", " ");
    const message = `The model gave no usable reply in ${trace.attempts.length} attempts. What was wrong: ${cause}`;
    throw new CallwrightError("NO_VALID_REPLY", message);
  }
  if (holdsText) send("text", turn.content);
  outlet.end(frames.finish(turn));
}

/** The client's own token limit came before the first word, as it does when a client only tests the connection. */
function hadNoRoom({ finish, problems }: Turn): boolean {
  return finish === "length" && problems.every(({ code }) => code === "EMPTY_REPLY");
}

/** A reply that is not streamed. JSON may start with spaces, which keep a long wait alive. */
export function documentFrames(dialect: Dialect, exchange: Exchange, model: string): Frames {
  return {
    contentType: "application/json",
    patienceMs: DOCUMENT_PATIENCE_MS,
    start: () => "",
    reasoning: () => "",
    text: () => "",
    keepAlive: () => " ",
    finish: (turn) => JSON.stringify(exchange.whole(turn, model)),
    fail: (failure) => JSON.stringify(dialect.error(failure)),
  };
}
