import type { Attempt } from "../protocol/events.ts";
import type { ModelInfo, Usage } from "../protocol/model.ts";
import type { TurnRequest } from "../turn/plan.ts";
import type { Turn } from "../turn/turn.ts";
import type { Failure } from "./failure.ts";

/** All that is known of one request, content included. */
export interface Trace {
  id: string;
  api: string;
  /** By `performance.now()`. */
  started: number;
  firstTokenMs?: number;
  asked?: { model: ModelInfo; request: TurnRequest };
  attempts: Attempt[];
  turn?: Turn;
  failure?: Failure;
}

/** One request as logs and metrics see it. It holds nothing that the client or the model wrote. */
export interface Report extends Partial<Usage> {
  id: string;
  api: string;
  model?: string;
  /** Of the failure, even one that came in a stream that had begun with 200. */
  status: number;
  code?: Failure["code"];
  durationMs: number;
  firstTokenMs?: number;
  attempts: number;
  calls: number;
  problems: string[];
  repairs: string[];
}

const rounded = (ms: number) => Math.round(ms * 10) / 10;

export function reportOf({ id, api, started, firstTokenMs, asked, attempts, turn, failure }: Trace): Report {
  return {
    id,
    api,
    model: asked?.model.name,
    status: failure?.status ?? 200,
    code: failure?.code,
    durationMs: rounded(performance.now() - started),
    firstTokenMs: firstTokenMs && rounded(firstTokenMs),
    attempts: attempts.length,
    calls: turn?.calls.length ?? 0,
    problems: attempts.flatMap(({ problems }) => problems.map(({ code }) => code)),
    repairs: turn?.calls.flatMap(({ repairs }) => repairs.map(({ kind }) => kind)) ?? [],
    ...turn?.usage,
  };
}
