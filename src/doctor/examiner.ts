import { play, type Subject } from "../evals/play.ts";
import type { ToolChoice } from "../protocol/messages.ts";
import type { Model, ModelEvent, ModelRequest } from "../protocol/model.ts";
import { RunState } from "../protocol/run-state.ts";
import type { Tool } from "../protocol/tool.ts";
import type { CheckId, Route } from "./diagnosis.ts";
import type { Exchange, Transcript } from "./transcript.ts";

/** Far more than a probe needs, and an end to a model that would never stop. */
const MOST_REPLY_TOKENS = 512;
const SEED = 1;

export interface Question {
  check: CheckId;
  prompt: string;
  tools: Tool[];
  /** Turns of the model; one by default. */
  steps?: number;
  toolChoice?: ToolChoice;
  /** Leaves reasoning as the user set it. Otherwise it is off, since it would cost most of the time. */
  mayThink?: boolean;
  maxTokens?: number;
}

export interface Asked extends Transcript {
  check: CheckId;
  route: Route;
}

/** Puts questions to a model, and keeps all that passes between them. */
export class Examiner {
  readonly asked: Asked[] = [];
  readonly signal: AbortSignal;
  readonly announce: (check: CheckId, route: Route) => void;

  constructor(signal: AbortSignal, announce: Examiner["announce"]) {
    this.signal = signal;
    this.announce = announce;
  }

  async ask(model: Model, profile: Subject["profile"], question: Question): Promise<Transcript> {
    const { check, prompt, tools, steps = 1, toolChoice } = question;
    const route = profile === "bare" ? "bare" : "callwright";
    this.announce(check, route);
    const exchanges: Exchange[] = [];
    const watched: Model = {
      info: model.info,
      generate: (request, signal) => watch(model, restrained(model, request, question), signal, exchanges),
      async [Symbol.asyncDispose]() {},
    };
    const subject = { model: watched, profile, signal: this.signal };
    const events = await play(subject, { prompt, tools, toolChoice, limits: { steps } });
    const transcript = { events, exchanges, state: RunState.from(events), window: model.info.contextSize };
    const asked: Asked = { ...transcript, check, route };
    this.asked.push(asked);
    return asked;
  }
}

function restrained({ info }: Model, request: ModelRequest, { mayThink, maxTokens }: Question): ModelRequest {
  return {
    ...request,
    maxTokens: maxTokens ?? MOST_REPLY_TOKENS,
    think: mayThink ? request.think : false,
    sampling: { seed: info.sampling.seed ?? SEED },
  };
}

/** The run's log has no entry for a request that fails, and that is the one which a bug report needs. */
async function* watch(
  model: Model,
  request: ModelRequest,
  signal: AbortSignal,
  exchanges: Exchange[],
): AsyncGenerator<ModelEvent> {
  const exchange: Exchange = { request: null, text: request.prefill ?? "" };
  exchanges.push(exchange);
  for await (const event of model.generate(request, signal)) {
    if (event.type === "sent") Object.assign(exchange, { request: event.request, prompt: event.prompt });
    if (event.type === "text") exchange.text += event.text;
    if (event.type === "rejected") exchange.rejected = `The server's parser failed: ${event.reason}`;
    if (event.type === "finished") Object.assign(exchange, { finish: event.reason, usage: event.usage });
    if (model.info.raw && event.type !== "sent") exchange.raw = exchange.text;
    yield event;
  }
}
