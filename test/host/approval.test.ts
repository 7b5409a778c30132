import { expect, test, vi } from "vitest";
import { askUserTool, createHost, skipPending } from "../../src/host/host.ts";
import { once, openRun, settle, tool } from "./harness.ts";

/** A tool whose preview depends on `file`. */
function editor(preview = {}) {
  const file = { version: 1 };
  const execute = vi.fn();
  const stages = { preview: () => ({ summary: "Edit", basis: String(file.version), ...preview }), execute };
  return { file, execute, tools: [tool("edit", "write", stages), tool("look", "read")] };
}

async function resume(options, { facts }) {
  const run = openRun(facts);
  return Object.assign(run, { settlement: await createHost(options).settle(run) });
}

test("with nobody to decide a run waits, and another process honours the decision", async () => {
  const { tools, execute } = editor();
  const run = await settle({ tools }, "look", "edit", "look");
  expect([run.settlement.status, ...run.codes()]).toEqual(["waiting", "ok", undefined, undefined]);
  expect((await resume({ tools }, run)).settlement.status).toBe("waiting");
  expect(execute).not.toHaveBeenCalled();

  await run.decide({ verdict: "once" });
  expect((await resume({ tools }, run)).codes()).toEqual(["ok", "ok", "ok"]);
  expect(execute).toHaveBeenCalledOnce();
});

test("an approval is void once the file changes, and grants nothing", async () => {
  const { tools, execute, file } = editor({ patterns: ["*"] });
  const run = await settle({ tools }, "edit");
  await run.decide({ verdict: "always" });
  file.version++;
  const resumed = await resume({ tools }, run);
  expect(resumed.settlement.status).toBe("waiting");
  expect(new Set(resumed.of("approval.requested").map(({ request }) => request.digest)).size).toBe(2);
  expect(execute).not.toHaveBeenCalled();
});

test("a file that changes while a person looks is shown again, but not for ever", async () => {
  const { tools, execute, file } = editor();
  const approve = vi.fn(() => ++file.version && once());
  expect((await settle({ tools, approve }, "edit")).codes()).toEqual(["CONFLICT"]);
  expect(approve.mock.calls.map(([{ preview }]) => preview.basis)).toEqual(["1", "2", "3"]);
  expect(execute).not.toHaveBeenCalled();
});

test("a permission that lapses while a person looks stops the call", async () => {
  let allowed = true;
  const approve = () => {
    allowed = false;
    return once();
  };
  expect((await settle({ ...editor(), allow: () => allowed, approve }, "edit")).codes()).toEqual(["NOT_AUTHORIZED"]);
});

test("a denial reaches the model with its reason, skips later writes, and is not asked again", async () => {
  const approve = vi.fn(() => ({ verdict: "deny", reason: "Use a draft." }));
  const run = await settle({ ...editor(), approve }, "edit", ["edit", { n: 2 }], "look");
  await run.next("edit");
  expect(run.codes()).toEqual(["APPROVAL_DENIED", "SKIPPED", "ok", "APPROVAL_DENIED"]);
  expect(run.outcomes()[0].error.message).toContain("Use a draft.");
  expect(approve).toHaveBeenCalledOnce();
});

test("always covers a later call only when it covers every pattern", async () => {
  const preview = ({ n }) => ({ summary: "Edit", patterns: ["a", "b"].slice(0, n) });
  const options = { tools: [tool("edit", "write", { preview })], approve: () => ({ verdict: "always" }) };
  const run = await settle(options, ...[1, 1, 2, 2, 0, 0].map((n) => ["edit", { n }]));
  expect(
    run
      .of("approval.decided")
      .map(({ by }) => by)
      .join(" "),
  ).toBe("person grant person grant person person");
});

test("neither a policy nor a grant approves what needs a person, but a policy may deny it", async () => {
  const { tools } = editor({ needsPerson: "It leaves the workspace.", patterns: ["*"] });
  const grants = { has: () => true };
  expect((await settle({ tools, policy: once, grants }, "edit")).settlement.status).toBe("waiting");
  const denied = await settle({ tools, policy: () => ({ verdict: "deny" }), approve: once, grants }, "edit");
  expect(denied.codes()).toEqual(["APPROVAL_DENIED"]);
});

test("the model's question is answered by a person, now or in another process", async () => {
  const tools = [askUserTool];
  const call = ["ask_user", { question: "Which year?" }];
  const present = await settle({ tools, ask: (question) => `${question} 2026` }, call);
  expect(present.outcomes()).toEqual([{ ok: true, content: "Which year? 2026" }]);

  const run = await settle({ tools }, call);
  expect(run.settlement.status).toBe("waiting");
  await run.record({ type: "question.answered", callId: run.of("question.asked")[0].callId, answer: "2025" });
  expect((await resume({ tools }, run)).outcomes()).toEqual([{ ok: true, content: "2025" }]);
});

test("the user can move on from a waiting call", async () => {
  const run = await settle(editor(), "look", "edit", "look");
  await skipPending(run, "The user moved on.");
  expect(run.codes()).toEqual(["ok", "SKIPPED", "SKIPPED"]);
  expect(run.state.pending).toEqual([]);
});
