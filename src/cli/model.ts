import type { Model, ModelSettings } from "../protocol/model.ts";
import type { StallReport } from "../runtimes/watchdog.ts";
import { openModel } from "../session/open-model.ts";
import { downloadPrompts } from "./download.ts";
import { note } from "./view.ts";

/** Opens a model for a command: says which was picked, and asks before a download. */
export function openModelInTerminal(
  settings: ModelSettings,
  options: { yes?: boolean; signal?: AbortSignal },
): Promise<Model> {
  const { confirmDownload, onProgress } = downloadPrompts(options);
  return openModel({
    ...settings,
    signal: options.signal,
    download: confirmDownload,
    onProgress,
    onChoice: note,
    onStall: printStall,
  });
}

/** Streamed text may have left the cursor in the middle of a line. */
function printStall({ message, hasOutput }: StallReport): void {
  note(hasOutput ? `\n${message}` : message);
}
