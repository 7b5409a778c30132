import { context, SpanStatusCode, trace } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { beforeEach, expect, test } from "vitest";
import { createAgent } from "../../src/agent/agent.ts";
import { defineTool } from "../../src/host/define-tool.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const exporter = new InMemorySpanExporter();
trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
beforeEach(() => exporter.reset());

function mailAgent(options) {
  const parameters = { type: "object", properties: { text: { type: "string" } } };
  return createAgent({
    model: scriptedModel([{ calls: [{ name: "send", arguments: { text: "PRIVATE" } }] }, "PRIVATE"]),
    tools: [defineTool({ name: "send", description: "PRIVATE", parameters, execute: () => "PRIVATE" })],
    labels: { agent: "mail", workspace: "/PRIVATE" },
    aids: [],
    ...options,
  });
}

test("a run is a tree of spans under the caller's, with no content", async () => {
  const agent = mailAgent({ policy: () => ({ verdict: "deny", reason: "PRIVATE" }) });
  await trace.getTracer("app").startActiveSpan("request", (span) => agent.run("PRIVATE").then(() => span.end()));
  const spans = exporter.getFinishedSpans();
  const parentOf = (span) => spans.find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId);
  expect(spans.map((span) => [span.name, parentOf(span)?.name])).toEqual([
    ["chat scripted", "invoke_agent mail"],
    ["execute_tool send", "invoke_agent mail"],
    ["chat scripted", "invoke_agent mail"],
    ["invoke_agent mail", "request"],
    ["request", undefined],
  ]);
  expect(spans[1]).toMatchObject({
    status: { code: SpanStatusCode.ERROR },
    attributes: { "gen_ai.tool.name": "send", "error.type": "APPROVAL_DENIED" },
  });
  expect(JSON.stringify(spans.map(({ attributes, status, events }) => [attributes, status, events]))).not.toContain(
    "PRIVATE",
  );
});

test("a resume is an invocation of its own that still knows the names", async () => {
  const agent = mailAgent();
  const { runId, approval } = await agent.run("Send it.");
  exporter.reset();
  await agent.resume(runId, { approval: { digest: approval.digest, decision: { verdict: "once" } } });
  expect(exporter.getFinishedSpans().map(({ name }) => name)).toEqual([
    "execute_tool send",
    "chat scripted",
    "invoke_agent mail",
  ]);
});
