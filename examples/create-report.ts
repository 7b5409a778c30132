// A narrow tool that writes, with an approval that outlives the process.
//   node examples/create-report.ts [PROMPT]                          shows the change, and waits
//   node examples/create-report.ts RUN DIGEST once|always|deny [REASON]   decides, and carries on
import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type CallContext, createAgent, type Decision, defineTool, openModel, openStore } from "callwright";
import { createPatch } from "diff";
import { z } from "zod";

type Caller = { tenant: string; role: "editor" | "viewer" };

const Report = z.object({
  month: z
    .string()
    .regex(/^\d{4}-\d{2}$/)
    .describe("As YYYY-MM"),
  summary: z.string().min(1).max(2000),
});
type Report = z.infer<typeof Report>;

// The model never names a path, and the tenant comes from the application.
const pathOf = ({ month }: Report, { context }: CallContext<Caller>) => join("reports", context.tenant, `${month}.md`);
// The key in the file tells this call's write from any other.
const textOf = ({ month, summary }: Report, { idempotencyKey }: CallContext<Caller>) =>
  `# Report for ${month}\n\n${summary}\n\n<!-- ${idempotencyKey} -->\n`;
const read = (path: string) => (existsSync(path) ? readFileSync(path, "utf8") : "");
const isWritten = (report: Report, call: CallContext<Caller>) => read(pathOf(report, call)) === textOf(report, call);

const createReport = defineTool({
  name: "create_report",
  description: "Save the report for one month.",
  effect: "write",
  parameters: Report,
  authorize: (_, { context }: CallContext<Caller>) => context.role === "editor" || "Only an editor may save reports.",
  precondition: ({ month }) => month <= new Date().toISOString().slice(0, 7) || `${month} has not begun.`,
  preview(report, call) {
    const path = pathOf(report, call);
    const before = read(path);
    return {
      summary: `Save ${path}`,
      diff: createPatch(path, before, textOf(report, call)),
      basis: hash("sha256", before),
      patterns: [`${before ? "replace" : "create"} ${dirname(path)}/*.md`],
    };
  },
  execute(report, call) {
    const path = pathOf(report, call);
    mkdirSync(dirname(path), { recursive: true });
    // A rename is whole or not at all, so `recover` can be sure.
    writeFileSync(`${path}.tmp`, textOf(report, call));
    renameSync(`${path}.tmp`, path);
    return { saved: path };
  },
  postcondition: (report, _, call) => isWritten(report, call),
  recover: (report, call) => (isWritten(report, call) ? "done" : "not-done"),
});

using store = openStore("reports/.store");
await using model = await openModel({ download: true });
const agent = createAgent<Caller>({
  model,
  tools: [createReport],
  context: { tenant: "acme", role: "editor" },
  journal: store.journal,
  grants: store.grants("reporter", process.cwd()),
});

const [first = "Save a report for 2026-03 with the summary: Sales rose 4%.", digest, verdict, reason] =
  process.argv.slice(2);
const result = await (digest
  ? agent.resume(first, { approval: { digest, decision: { verdict, reason } as Decision } })
  : agent.run(first, { toolChoice: "required" }));

if (result.approval) {
  const { diff, patterns } = result.approval.preview;
  // A model wrote part of the diff, so it must not be able to steer the terminal.
  console.log(diff?.replace(/[^\P{C}\n]/gu, "\ufffd"));
  console.log(`"always" would allow: ${patterns}`);
  console.log(`To approve: node examples/create-report.ts ${result.runId} ${result.approval.digest} once`);
} else console.log(result.answer ?? result.reason);
