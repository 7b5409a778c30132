import { createReader, refusal } from "../files/read.ts";
import type { Workspace } from "../files/workspace.ts";
import { redactGitFile } from "./redact.ts";

/** Like `createReader`, for text that the model is shown. What it returns must never be written back. */
export function createRedactingReader(workspace: Workspace): ReturnType<typeof createReader> {
  const readFile = createReader(workspace);
  return (place) => {
    const file = readFile(place);
    if (!file) return undefined;
    const bytes = redactGitFile(place.path, file.bytes, (path) => !workspace.access(path).read);
    if (bytes) return { ...file, bytes };
    throw refusal(place.path, { read: false, write: "no", why: "is part of git's object store. Use git to read it" });
  };
}
