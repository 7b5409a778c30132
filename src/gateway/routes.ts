import { type Context, Hono } from "hono";
import * as z from "zod";
import { requireKey, requireKnownHost, requireSameOrigin } from "../http/guards.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { estimateUsage } from "../runtimes/chat.ts";
import { planAttempt, profileFor } from "../turn/plan.ts";
import { modelEntry, modelList, OLLAMA_VERSION, ollamaDescription, ollamaTag } from "./catalogue.ts";
import type { Dialect } from "./dialect.ts";
import { chat } from "./dialects/chat.ts";
import { messages } from "./dialects/messages.ts";
import { ollama } from "./dialects/ollama.ts";
import { readBody, text } from "./dialects/reading.ts";
import { responses } from "./dialects/responses.ts";
import { ollamaEmbeddings, openAiEmbeddings } from "./embeddings.ts";
import { CANCELLED, failureOf } from "./failure.ts";
import type { GatewayOptions } from "./options.ts";
import { Relay } from "./relay.ts";

export function gatewayRoutes(options: GatewayOptions): Hono {
  const relay = new Relay(options);
  const app = new Hono({ strict: false });
  const refuse = (error: unknown, c: Context) =>
    relay.refuse(dialectOf(c), c.req.raw.signal.aborted ? CANCELLED : failureOf(error));

  if (options.hosts) app.use(requireKnownHost(options.hosts));
  app.use(requireSameOrigin());
  app.get("/", (c) => c.text("Callwright is running"));
  app.get("/health", (c) => c.json({ status: "ok" }));
  if (options.key) app.use(requireKey(options.key));
  app.get("/metrics", () => relay.metrics.response());
  // People give clients the address with or without `/v1`.
  const versioned = versionedRoutes(relay);
  app.route("/v1", versioned).route("/", versioned).route("/api", ollamaRoutes(relay));
  app.onError(refuse);
  app.notFound((c) => refuse(new CallwrightError("NOT_FOUND", `The gateway has no ${c.req.method} ${c.req.path}.`), c));
  return app;
}

function dialectOf({ req }: Context): Dialect {
  if (req.path.startsWith("/api/")) return ollama;
  if (req.path.includes("/messages") || req.header("anthropic-version")) return messages;
  return req.path.includes("/responses") ? responses : chat;
}

function versionedRoutes(relay: Relay): Hono {
  const { models } = relay;
  const served = models.served.info;
  return new Hono()
    .post("/chat/completions", (c) => relay.converse(chat, c.req.raw))
    .post("/responses", (c) => relay.converse(responses, c.req.raw))
    .post("/messages", (c) => relay.converse(messages, c.req.raw))
    .post("/messages/count_tokens", ({ req: { raw } }) => relay.answer(raw, (body) => count(relay, body, raw.signal)))
    .post("/embeddings", ({ req: { raw } }) => relay.answer(raw, (body) => openAiEmbeddings(models, body, raw.signal)))
    .get("/models", async (c) => c.json(modelList(await models.names(), served)))
    .get("/models/:name{.+}", async (c) => c.json(modelEntry(await models.resolve(c.req.param("name")), served)));
}

const showRequest = z.object({ model: text, name: text });

function ollamaRoutes(relay: Relay): Hono {
  const { models } = relay;
  const { name, contextSize } = models.served.info;
  async function show(body: unknown) {
    const given = readBody(showRequest, body);
    return ollamaDescription(await models.describe(given.model ?? given.name));
  }
  return new Hono()
    .post("/chat", (c) => relay.converse(ollama, c.req.raw))
    .post("/embed", ({ req: { raw } }) => relay.answer(raw, (body) => ollamaEmbeddings(models, body, raw.signal)))
    .post("/show", (c) => relay.answer(c.req.raw, show))
    .get("/tags", async (c) => c.json({ models: (await models.names()).map(ollamaTag) }))
    .get("/ps", (c) => c.json({ models: [{ ...ollamaTag(name), context_length: contextSize }] }))
    .get("/version", (c) => c.json({ version: OLLAMA_VERSION }));
}

/** The size of the prompt that a turn would send; an estimate where the runtime cannot count. */
async function count(relay: Relay, body: unknown, signal: AbortSignal) {
  const { model, request } = await relay.prepare(messages.read(body));
  const planned = planAttempt(model.info, request, profileFor(model.info, request.profile));
  const estimate = () => estimateUsage(JSON.stringify([planned.messages, planned.tools]), 0).promptTokens;
  return { input_tokens: (await model.countTokens?.(planned, signal)) ?? estimate() };
}
