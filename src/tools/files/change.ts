import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { ToolError } from "../../protocol/errors.ts";
import type { Awaitable } from "../../protocol/json.ts";
import type { CallContext, Tool } from "../../protocol/tool.ts";
import { unifiedDiff } from "../../sandbox/files/diff.ts";
import { statsAt, withFile } from "../../sandbox/files/disk.ts";
import { documentKind } from "../../sandbox/files/documents.ts";
import { createReader, explained, refusal } from "../../sandbox/files/read.ts";
import { type Access, stricter } from "../../sandbox/files/rules.ts";
import { decodeText, encodeText, type TextFile, withUnixLineEnds } from "../../sandbox/files/text.ts";
import type { Place, Workspace } from "../../sandbox/files/workspace.ts";
import { redactGitFile } from "../../sandbox/git/redact.ts";
import type { Undo } from "../../sandbox/undo/undo.ts";
import { preserveCsvLineEnds } from "./line-ends.ts";
import { lengthSeen, noteSeen, versionOf } from "./seen.ts";
import { warningFor } from "./warnings.ts";

/** The file that a call would change, as it is now. */
export interface Target {
  path: string;
  access: Access;
  existing?: TextFile & { version: string; isSeenWhole: boolean };
}

export interface Rewrite {
  text: string;
  /** What the model is told once it is done. */
  report: string;
}

type Stages<Args> = Pick<
  Tool<unknown, Args, string>,
  "authorize" | "preview" | "execute" | "postcondition" | "recover"
>;

/** What all tools that change a file share. They differ only in how they work out its new text. */
export function changeStages<Args extends { path: string }>(
  workspace: Workspace,
  undo: Undo,
  rewrite: (target: Target, args: Args, call: CallContext) => Awaitable<Rewrite>,
): Stages<Args> {
  /** Writes run in sequence, so the latest of each is all that the next stage needs. */
  let previewed: { call: string; basis: string } | undefined;
  let written: { call: string; path: string; bytes: Buffer } | undefined;

  async function rewriteTarget(target: Target, args: Args, call: CallContext): Promise<Rewrite> {
    const { text, report } = await rewrite(target, args, call);
    return { text: preserveCsvLineEnds(target.path, target.existing?.text ?? "", text), report };
  }

  return {
    authorize: ({ path }) => Boolean(locateWritable(workspace, path)),

    async preview(args, call) {
      const target = openTarget(workspace, args.path, call);
      const { path, access, existing } = target;
      const { text } = await rewriteTarget(target, args, call);
      previewed = { call: call.idempotencyKey, basis: basisOf(target) };
      return {
        summary: `${existing ? "Change" : "Create"} ${path}`,
        diff: await unifiedDiff(path, existing?.text, text),
        basis: previewed.basis,
        patterns: [`${posix.dirname(path)}/*`],
        needsPerson: access.write === "ask" ? `${path} ${access.why}.` : undefined,
      };
    },

    async execute(args, call) {
      const target = openTarget(workspace, args.path, call);
      const { path, existing } = target;
      if (previewed?.call !== call.idempotencyKey || previewed.basis !== basisOf(target)) {
        throw new ToolError("CONFLICT", `${path} has just changed. Read it, then try again.`);
      }
      const { text, report } = await rewriteTarget(target, args, call);
      const bytes = encodeText(text, existing);
      const isUnchanged = versionOf(bytes) === existing?.version;
      try {
        if (!isUnchanged) undo.write(path, bytes, call.idempotencyKey);
      } catch (error) {
        throw explained(error, path);
      }
      written = { call: call.idempotencyKey, path, bytes };
      if (!existing || existing.isSeenWhole) noteSeen(call, path, versionOf(bytes), 0, withUnixLineEnds(text).length);
      if (isUnchanged) return `Nothing changed: ${path} already has exactly this content.`;
      return [report, warningFor(path, existing?.text, text)].filter(Boolean).join("\n");
    },

    postcondition(_, __, call) {
      if (written?.call !== call.idempotencyKey) return undo.wasWritten(call.idempotencyKey) === "done";
      const { path, bytes } = written;
      const isIntact = withFile(workspace.root, path, ({ descriptor }) => readFileSync(descriptor).equals(bytes));
      return isIntact || `Another program changed ${path} right after it was written. Read it.`;
    },

    recover: (_, call) => undo.wasWritten(call.idempotencyKey),
  };
}

function basisOf({ path, access, existing }: Target): string {
  return `${existing?.version ?? "new"} ${access.write} ${path}`;
}

function locateWritable(workspace: Workspace, given: string): Place {
  const place = workspace.locate(given);
  if (place.access.write === "no") throw refusal(place.path, place.access);
  return place;
}

function openTarget(workspace: Workspace, given: string, call: CallContext): Target {
  const place = locateWritable(workspace, given);
  const { path } = place;
  if (given.endsWith("/")) {
    throw new ToolError("VALIDATION_ERROR", "Name a file, not a folder. Its folders are made for it.");
  }
  if (/\p{Cc}/u.test(path)) throw new ToolError("VALIDATION_ERROR", "A file name cannot hold control characters.");
  if (!place.access.read && !statsAt(workspace.root, path)) return place;

  const file = createReader(workspace)(place);
  if (!file) return place;
  const access = stricter(place.access, file.access);
  if (access.write === "no") throw refusal(path, access);
  if (!(file.mode & 0o222)) throw new ToolError("PRECONDITION_FAILED", `${path} is marked read-only.`);
  if (redactGitFile(path, file.bytes, (other) => !workspace.access(other).read) !== file.bytes) {
    throw new ToolError(
      "NOT_AUTHORIZED",
      `${path} holds git credentials or hidden content, so only the user can change it.`,
    );
  }
  const decoded = documentKind(path, file.bytes) ? undefined : decodeText(file.bytes);
  if (!decoded?.isExact) {
    throw new ToolError("PRECONDITION_FAILED", `${path} is not UTF-8 text, and changing it here would damage it.`);
  }
  const version = versionOf(file.bytes);
  const { length } = withUnixLineEnds(decoded.text);
  const isSeenWhole = lengthSeen(call, path, version, length) >= length;
  return { path, access, existing: { ...decoded, version, isSeenWhole } };
}
