import { once } from "node:events";
import { startApp } from "../app/server.ts";
import { openWindow } from "../app/window.ts";
import { homeFolder } from "../config/home.ts";
import { codeOf, messageOf } from "../protocol/errors.ts";
import { type ModelFlags, modelSettingsOf } from "./flags.ts";
import { catchInterrupt } from "./interrupt.ts";
import { note } from "./view.ts";

/** An installed app belongs to one address, so the port is the same each time that it is free. */
const USUAL_PORT = 4417;

export async function appCommand(flags: ModelFlags & { port?: number; open: boolean }): Promise<void> {
  using interrupt = catchInterrupt();
  const interrupted = once(interrupt.signal, "abort");
  const start = (port: number) => startApp({ home: homeFolder(), modelSettings: modelSettingsOf(flags), port });
  await using app = await start(flags.port ?? USUAL_PORT).catch((error: unknown) => {
    if (flags.port === undefined && codeOf(error) === "BUSY") return start(0);
    throw error;
  });
  console.log(app.address);
  note("Callwright is running at that address. Keep it private. Ctrl-C stops it.");
  if (flags.open)
    await openWindow(app.ticketAddress).catch((error: unknown) => note(`No browser opened: ${messageOf(error)}`));
  await interrupted;
}
