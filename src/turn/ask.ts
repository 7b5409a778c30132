import type { Question } from "../protocol/aid.ts";
import type { Attempt } from "../protocol/events.ts";
import type { Message } from "../protocol/messages.ts";
import type { Model, ModelRequest } from "../protocol/model.ts";
import { REPETITION_SPAN, watchRepetition } from "./repetition.ts";

interface Listener {
  signal: AbortSignal;
  onText(text: string): void;
}

function requestFor(question: Question, instructions: string): ModelRequest {
  const { primer = instructions, text, opening, closer, maxTokens, temperature } = question;
  const system: Message[] = primer ? [{ role: "system", content: primer }] : [];
  return {
    messages: [...system, { role: "user", content: text }],
    tools: [],
    prefill: opening,
    stop: closer ? [closer] : [],
    maxTokens,
    think: false,
    sampling: { temperature },
  };
}

/** One reply that is read as plain text. There is no `text` unless it reached its end. */
export async function askPlainly(
  model: Model,
  instructions: string,
  question: Question,
  { signal, onText }: Listener,
): Promise<{ attempt: Attempt; text?: string }> {
  const started = performance.now();
  const usage = { promptTokens: 0, outputTokens: 0 };
  const attempt: Attempt = {
    request: null,
    raw: "",
    problems: [],
    finish: "length",
    usage,
    firstTokenMs: 0,
    durationMs: 0,
  };
  const repeats = watchRepetition(REPETITION_SPAN.small);
  let text = "";
  for await (const event of model.generate(requestFor(question, instructions), signal)) {
    if (event.type === "sent") Object.assign(attempt, { request: event.request, prompt: event.prompt });
    if (event.type === "finished") Object.assign(attempt, { finish: event.reason, usage: event.usage });
    if (event.type !== "text") continue;
    attempt.firstTokenMs ||= performance.now() - started;
    if (question.isSpoken) onText((text ? "" : question.opening) + event.text);
    text += event.text;
    usage.outputTokens++;
    if (question.isWhole?.(text)) attempt.finish = "stop";
    // A passage that repeats in the question may rightly repeat in the reply.
    const isStuck = repeats(event.text) && !question.text.includes(text.slice(-REPETITION_SPAN.small));
    if (isStuck || attempt.finish === "stop") break;
  }
  attempt.raw = question.opening + text;
  attempt.durationMs = performance.now() - started;
  return { attempt, text: attempt.finish === "stop" ? text : undefined };
}
