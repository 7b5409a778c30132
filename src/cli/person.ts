import { printable, printableLine } from "../protocol/printable.ts";
import type { ApprovalRequest, Decision } from "../protocol/tool.ts";
import { readReply } from "./keyboard.ts";
import { styled } from "./view.ts";

export function hasTerminal(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

function colouredDiff(diff: string): string {
  const colour = (line: string) => styled(line[0] === "+" ? "green" : line[0] === "-" ? "red" : "dim", line);
  return printable(diff).trimEnd().split("\n").map(colour).join("\n");
}

/** All that a call would do, with nothing left out or hidden. */
export function approvalText({ tool, arguments: args, preview }: ApprovalRequest, repairs: string): string {
  const detail = preview.command === undefined ? JSON.stringify(args, null, 2) : `$ ${preview.command}`;
  return [
    styled("bold", `${printableLine(tool)}: ${printableLine(preview.summary)}`),
    preview.diff ? colouredDiff(preview.diff) : printable(detail),
    repairs && styled("yellow", `The call was ${repairs}.`),
    preview.needsPerson && styled("yellow", printable(preview.needsPerson)),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Only an explicit yes approves. Any other words are a denial, with those words as its reason. */
export async function askApproval(request: ApprovalRequest, repairs: string, signal: AbortSignal): Promise<Decision> {
  const { patterns = [], needsPerson } = request.preview;
  const always = patterns.length && !needsPerson ? ` [a]lways for ${printableLine(patterns.join(" and "))},` : "";
  console.error(approvalText(request, repairs));
  for (;;) {
    const reply = (await readReply(`Allow? [y]es,${always} [n]o, or say what to do instead: `, signal))?.trim();
    signal.throwIfAborted();
    if (reply === undefined || /^no?$/i.test(reply)) return { verdict: "deny" };
    if (/^y(es)?$/i.test(reply)) return { verdict: "once" };
    if (always && /^a(lways)?$/i.test(reply)) return { verdict: "always" };
    if (reply.length > 1) return { verdict: "deny", reason: reply };
  }
}

export async function askQuestion(question: string, signal: AbortSignal): Promise<string> {
  console.error(`${styled("bold", "Question:")} ${printableLine(question)}`);
  const answer = await readReply("> ", signal);
  signal.throwIfAborted();
  return answer ?? "";
}

export async function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  const reply = await readReply(`${printableLine(question)} [y/N] `, signal);
  return /^y(es)?$/i.test(reply?.trim() ?? "");
}
