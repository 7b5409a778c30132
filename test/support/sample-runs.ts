export const STOPPED = { type: "run.stopped", why: "answered", claims: "verified", answer: "Done." };

export function started(labels = {}) {
  const model = {
    name: "/models/tiny.gguf",
    runtime: "embedded",
    nativeTools: true,
    raw: true,
    sampling: { topK: 20 },
  };
  return { type: "run.started", model, instructions: "", tools: [], toolsHash: "t0", ...labels };
}

export function attempted(request, prompt = undefined) {
  const usage = { promptTokens: 12, outputTokens: 3 };
  const attempt = { request, prompt, raw: "", problems: [], finish: "stop", usage, firstTokenMs: 1, durationMs: 2 };
  return { type: "turn.attempted", attempt };
}

/** One fact of every type, with `text` in each field that may hold a user's content. */
export function everyFact(text) {
  const call = { id: "call00001", name: "write_file", arguments: { [text]: text }, format: "hermes", repairs: [] };
  const preview = { summary: text, diff: text, command: text, basis: text, patterns: [text], needsPerson: text };
  const problems = [{ code: "MALFORMED", message: text, span: [0, 4] }];
  const paths = { count: 1, paths: [text] };
  const files = { created: paths, changed: paths, deleted: paths };
  const command = { id: "command01", command: text, status: "exited", exitCode: 1 };
  const skipped = [{ path: text, reason: text }];
  const start = started({ instructions: text, agent: text, workspace: `/${text}`, settings: { check: text } });
  return [
    {
      ...start,
      model: { ...start.model, name: `/${text}/tiny.gguf`, url: `http://${text}` },
      tools: [{ name: "write_file", description: text, parameters: { title: text } }],
    },
    { type: "user.said", text },
    {
      type: "turn.attempted",
      attempt: { ...attempted({ messages: [text], n: 1 }, text).attempt, raw: text, problems },
    },
    attempted({ messages: [text, "again"], n: 1 }, `${text} again`),
    { type: "turn.finished", content: text, reasoning: text, calls: [call] },
    { type: "question.asked", question: text, callId: call.id },
    { type: "question.answered", answer: text, callId: call.id },
    {
      type: "approval.requested",
      request: { callId: call.id, tool: call.name, arguments: call.arguments, digest: text, preview },
    },
    {
      type: "approval.decided",
      callId: call.id,
      digest: text,
      decision: { verdict: "deny", reason: text },
      by: "person",
    },
    { type: "call.started", callId: call.id, effect: "write", idempotencyKey: text },
    {
      type: "call.settled",
      callId: call.id,
      outcome: { ok: false, error: { code: "CONFLICT", message: text }, detail: text },
      checks: [{ name: "schema", passed: true }],
      durationMs: 5,
      remembered: { [text]: text },
    },
    { type: "aid.said", aid: "claims", text },
    { type: "aid.called", aid: "orient", calls: [{ ...call, id: "call00002" }] },
    { type: "call.settled", callId: "call00002", outcome: { ok: true, content: text }, checks: [], durationMs: 1 },
    { type: "command.updated", callId: call.id, command },
    { type: "sandbox.warned", text },
    { type: "undo.applied", cursor: 1, files, operation: { undoId: text, reverses: text, skipped, skippedCount: 1 } },
    { type: "notes.delivered" },
    { type: "context.compacted", shrunk: [call.id], dropped: [], summary: { earlierRequests: text } },
    {
      ...STOPPED,
      answer: text,
      reason: text,
      summary: { request: 1, files, commands: [command], calls: [], warnings: [text] },
    },
  ];
}

let clock = Date.UTC(2027, 0, 1);

/** Adds facts to a run, and returns the events that they became. */
export function record(store, runId, facts) {
  using _claim = store.journal.claim(runId);
  const first = store.journal.read(runId).length;
  const events = facts.map((fact, index) => ({ ...fact, runId, seq: first + index, at: clock++ }));
  for (const event of events) store.journal.append(event);
  return events;
}

export function conversation(text, labels = {}) {
  return [started(labels), { type: "user.said", text }, STOPPED];
}
