import { closeSync, open } from "node:fs";
import { Socket } from "node:net";
import { resolve } from "node:path";
import { promisify } from "node:util";
import type { Redirect } from "../../../shell/syntax.ts";
import { pipe } from "../../libc.ts";
import { expandRedirectPath, type Shell, textOf } from "./words.ts";

/** The descriptors of standard input, output and error. */
export type Streams = (number | "ignore")[];

/** Applies redirects to `streams` from left to right. What it opens is closed with `opened`. */
export async function redirect(streams: Streams, redirects: Redirect[], shell: Shell, opened: DisposableStack) {
  for (const next of redirects) {
    if ("copy" in next) {
      streams[next.fd] = streams[next.copy] ?? "ignore";
      continue;
    }
    const fd =
      "content" in next
        ? readerOf(textOf(next.content, shell))
        : await promisify(open)(resolve(shell.cwd, expandRedirectPath(next.path, shell)), next.open);
    streams[next.fd] = opened.adopt(fd, closeSync);
  }
}

function readerOf(content: string): number {
  const { read, write } = pipe();
  const writer = new Socket({ fd: write, readable: false });
  // A program need not read its input.
  writer.on("error", () => {}).write(content, () => writer.destroy());
  return read;
}
