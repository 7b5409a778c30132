import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const ON_PATH = [
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "brave-browser",
];
const ON_MACOS = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"];
const ON_WINDOWS = [
  "Google/Chrome/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
  "BraveSoftware/Brave-Browser/Application/brave.exe",
];

/** A browser of the Chromium family, which can show a page in a window of its own. */
export function findChromium({
  platform,
  env,
}: Pick<NodeJS.Process, "platform" | "env"> = process): string | undefined {
  const within = (folders: (string | undefined)[], names: string[]) =>
    names.flatMap((name) => folders.flatMap((folder) => (folder ? join(folder, name) : []))).find(existsSync);
  if (platform === "win32") return within([env.PROGRAMFILES, env["PROGRAMFILES(X86)"], env.LOCALAPPDATA], ON_WINDOWS);
  if (platform !== "darwin") return within(env.PATH?.split(delimiter) ?? [], ON_PATH);
  const programs = ON_MACOS.map((name) => `${name}.app/Contents/MacOS/${name}`);
  return within(["/Applications", env.HOME && join(env.HOME, "Applications")], programs);
}

export async function openWindow(address: string): Promise<void> {
  const chromium = findChromium();
  if (!chromium) return void (await (await import("open")).default(address));
  // Detached, since this may become the user's own browser, which Ctrl-C here must not end.
  const browser = spawn(chromium, [`--app=${address}`], { detached: true, stdio: "ignore" });
  browser.unref();
  await once(browser, "spawn");
}
