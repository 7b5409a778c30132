import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { CallwrightError, type FailureCode, messageOf } from "../protocol/errors.ts";
import type { Action } from "./action.ts";
import { agentActions } from "./actions/agents.ts";
import { compareActions } from "./actions/compare.ts";
import { doctorActions } from "./actions/doctor.ts";
import { evalActions } from "./actions/eval.ts";
import { folderActions } from "./actions/folders.ts";
import { modelActions } from "./actions/models.ts";
import { runActions } from "./actions/runs.ts";
import { Conversations, NeedsAgreement } from "./conversations.ts";
import { follow } from "./follow.ts";
import type { Services } from "./services.ts";

export interface Failure {
  code: FailureCode;
  message: string;
  /** The message is a question. The request succeeds when it is repeated with that among those `agreed` to. */
  askAgain?: boolean;
}

export type Actions = ReturnType<typeof allActions>;

const STATUSES: Partial<Record<FailureCode, 404 | 409 | 500>> = { NOT_FOUND: 404, BUSY: 409, INTERNAL: 500 };

function allActions(services: Services, conversations: Conversations, resources: AsyncDisposableStack) {
  return {
    ...runActions(services, conversations),
    ...agentActions(services),
    ...folderActions(services),
    ...modelActions(services, resources),
    ...compareActions(services, resources),
    ...doctorActions(services, resources),
    ...evalActions(services, resources),
  };
}

/** `POST /NAME` performs an action, and `GET /runs/ID` follows a run. `resources` ends whatever they begin. */
export function createApi(services: Services, resources: AsyncDisposableStack): Hono {
  const { store } = services;
  const conversations = resources.use(new Conversations(services));
  const api = new Hono();

  for (const [name, perform] of Object.entries<Action>(allActions(services, conversations, resources))) {
    api.post(`/${name}`, async (c) => {
      const input = await c.req.json<never>().catch(() => {
        throw new CallwrightError("USAGE", "The request is not JSON.");
      });
      return Response.json((await perform(input)) ?? null);
    });
  }

  api.get("/runs/:id", (c) => {
    const { id } = store.runs.resolve(c.req.param("id"));
    const after = Number(c.req.query("after") ?? -1);
    return streamSSE(c, async (stream) => {
      const left = new AbortController();
      stream.onAbort(() => left.abort());
      try {
        for await (const frame of follow({ store, conversations }, id, after, left.signal))
          await stream.writeSSE({ data: JSON.stringify(frame) });
      } catch (error) {
        await stream.writeSSE({ event: "failure", data: messageOf(error) });
      }
    });
  });

  api.onError((error, c) => {
    const code = error instanceof CallwrightError ? error.code : "INTERNAL";
    const failure: Failure = { code, message: messageOf(error), askAgain: error instanceof NeedsAgreement };
    return c.json(failure, STATUSES[code] ?? 400);
  });
  return api;
}
