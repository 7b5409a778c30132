import { addAbortListener } from "node:events";
import { newRunId } from "../agent/run.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Model } from "../protocol/model.ts";
import { choosable, type TurnRequest } from "../turn/plan.ts";
import { Admission } from "./admission.ts";
import { readJson } from "./body.ts";
import { deliverTurn, documentFrames } from "./deliver.ts";
import type { Dialect, Exchange } from "./dialect.ts";
import { CANCELLED, type Failure, failureHeaders, failureOf } from "./failure.ts";
import { mendHistory } from "./history.ts";
import { createMetrics } from "./metrics.ts";
import { Models } from "./models.ts";
import type { GatewayOptions } from "./options.ts";
import { Outlet } from "./outlet.ts";
import { record } from "./record.ts";
import { reportOf, type Trace } from "./report.ts";
import { checkAnswerSchema, ToolLists } from "./schemas.ts";

const DEFAULTS = { concurrency: 512, queue: 512, maxBodyBytes: 32_000_000 };

/** Carries requests to the model and its turns back, within the gateway's bounds. */
export class Relay {
  readonly models: Models;
  readonly metrics: ReturnType<typeof createMetrics>;
  readonly #options: GatewayOptions;
  readonly #admission: Admission;
  readonly #toolLists = new ToolLists();

  constructor(options: GatewayOptions) {
    this.#options = options;
    this.#admission = new Admission(options.concurrency ?? DEFAULTS.concurrency, options.queue ?? DEFAULTS.queue);
    this.models = new Models(options.model);
    this.metrics = createMetrics(this.#admission);
  }

  /** Resolves as soon as the reply begins; the turn goes on behind it. */
  converse(dialect: Dialect, request: Request): Promise<Response> {
    const trace = newTrace(dialect);
    return new Promise((resolve, reject) => {
      const respond = (response: Response) => {
        response.headers.set("x-request-id", trace.id);
        resolve(response);
      };
      this.#converse(dialect, request, trace, respond)
        .catch((error: unknown) => {
          trace.failure ??= request.signal.aborted ? CANCELLED : failureOf(error);
          respond(refusal(dialect, trace.failure));
        })
        .then(() => this.#conclude(trace))
        .catch(reject);
    });
  }

  /** Answers a request that takes no turn, under the same bounds. */
  async answer(request: Request, work: (body: unknown) => Promise<object>): Promise<Response> {
    using ticket = this.#admission.enter();
    const body = await this.#read(request);
    await ticket.turn(request.signal);
    return Response.json(await work(body));
  }

  async refuse(dialect: Dialect, failure: Failure): Promise<Response> {
    await this.#conclude({ ...newTrace(dialect), failure });
    return refusal(dialect, failure);
  }

  /** The model that a request means, and the request as that model should get it. */
  async prepare({ model: wanted, request }: Exchange): Promise<{ model: Model; request: TurnRequest }> {
    const tools = this.#toolLists.checked(request.tools);
    choosable(tools, request.toolChoice ?? "auto");
    if (request.responseSchema) checkAnswerSchema(request.responseSchema);
    const messages = mendHistory(request.messages);
    const model = await this.models.open(wanted);
    const profile = { ...this.#options.profile?.(model.info), ...request.profile };
    return { model, request: { ...request, messages, tools, profile } };
  }

  #read(request: Request): Promise<unknown> {
    return readJson(request, this.#options.maxBodyBytes ?? DEFAULTS.maxBodyBytes);
  }

  async #converse(dialect: Dialect, client: Request, trace: Trace, respond: (response: Response) => void) {
    using ticket = this.#admission.enter();
    const left = new AbortController();
    using _listener = addAbortListener(client.signal, () => left.abort(client.signal.reason));
    const exchange = dialect.read(await this.#read(client));
    const { model, request } = await this.prepare(exchange);
    trace.asked = { model: model.info, request };
    const { name } = model.info;
    const frames = exchange.streamed ? exchange.frames(name) : documentFrames(dialect, exchange, name);
    using outlet = new Outlet(frames, respond, left);
    try {
      await ticket.turn(left.signal);
      await deliverTurn(model, request, { frames, outlet, trace, signal: left.signal });
    } catch (error) {
      trace.failure = left.signal.aborted ? CANCELLED : failureOf(error);
      if (!outlet.hasBegun && !(frames.streamsOverflow && trace.failure.code === "CONTEXT_OVERFLOW")) throw error;
      outlet.end(frames.fail(trace.failure));
    }
  }

  async #conclude(trace: Trace): Promise<void> {
    const { log, journal } = this.#options;
    const report = reportOf(trace);
    this.metrics.count(report);
    log?.(report);
    if (!journal) return;
    await record(journal, trace).catch((error: unknown) =>
      process.emitWarning(`Request ${trace.id} was not recorded: ${messageOf(error)}`),
    );
  }
}

function newTrace(dialect: Dialect): Trace {
  return { id: newRunId(), api: dialect.name, started: performance.now(), attempts: [] };
}

function refusal(dialect: Dialect, failure: Failure): Response {
  return Response.json(dialect.error(failure), { status: failure.status, headers: failureHeaders(failure) });
}
