import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf } from "../../protocol/errors.ts";
import type { Backend } from "./backend.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { landlock } from "./landlock.ts";
import { seatbelt } from "./seatbelt.ts";
import { findProgram } from "./toolchains.ts";

export interface ReadyBackend extends Backend {
  /** Where its program is. */
  file: string;
}

const REMEDIES: Partial<Record<NodeJS.Platform, string>> = {
  linux:
    "Install bubblewrap 0.8 or later and allow unprivileged user namespaces (on Ubuntu, with an AppArmor profile for bwrap; in a container, in its security options).",
  darwin: "Start Callwright outside any other sandbox.",
  win32: "Run `wsl --install`, then install Node.js and Callwright inside WSL2.",
};

export function remedyFor(cause: string, platform = process.platform): string {
  return `Commands are off, because they cannot be confined here (${cause}). ${REMEDIES[platform] ?? "Use Linux or macOS."}`;
}

/** The first back end that works here, or why none does and what to do about it. */
export async function chooseBackend(
  path: string[],
  only?: Backend["name"],
  platform = process.platform,
): Promise<ReadyBackend | string> {
  const causes: string[] = [];
  // bubblewrap cannot mount a device read-only, so root could change the mode of the host's /dev/null.
  const linux = process.getuid?.() === 0 ? [landlock, bubblewrap] : [bubblewrap, landlock];
  for (const backend of [...linux, seatbelt]) {
    if (backend.platform !== platform || (only && backend.name !== only)) continue;
    try {
      const file = findProgram(backend.program, path);
      if (!file) throw new Error(`${backend.program} is not installed`);
      await promisify(execFile)(file, await backend.probe(), { env: { PATH: path.join(":") }, timeout: 20_000 });
      return { ...backend, file };
    } catch (error) {
      causes.push(messageOf(error).trim().split("\n").at(-1) ?? "");
    }
  }
  return remedyFor(causes.join("; ") || `there is no sandbox for ${platform}`, platform);
}
