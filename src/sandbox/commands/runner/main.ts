// The one long-lived process inside the sandbox. It has no more rights than the commands that it starts.
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { connect, createServer, type Server, Socket } from "node:net";
import { messageOf } from "../../../protocol/errors.ts";
import { harden } from "./harden.ts";
import type { Canaries, Order, Question, Report } from "./messages.ts";
import { renameDirectory } from "./rename-directory.ts";
import { trapRenames } from "./rename-trap.ts";
import { supervise } from "./supervisor.ts";

harden();
trapRenames(renameDirectory);

const report = (message: Report, handle?: Server | Socket) =>
  process.send?.(message, handle, {}, () => handle instanceof Socket || handle?.close());
const obey = supervise(report);

async function prove({ readable, writable, port }: Canaries): Promise<undefined> {
  const attempts = {
    read: readFile(readable),
    write: writeFile(writable, "", { flag: "r+" }),
    connection: once(connect(port, "127.0.0.1"), "connect"),
  };
  const allowed = Object.entries(attempts).map(([name, attempt]) => attempt.then(() => name));
  const name = await Promise.any(allowed).catch(() => undefined);
  if (name) throw new Error(`a forbidden ${name} succeeded`);
}

async function answer(question: Question): Promise<Server | Socket | undefined> {
  if (question.type === "prove") return prove(question.canaries);
  if (question.type === "listen") {
    const server = createServer().listen(question.port, "127.0.0.1");
    await once(server, "listening");
    return server;
  }
  // Paused, so that the greeting of a server that speaks first is left for the host to read.
  const attempt = async (host: string) => {
    const socket = connect(question.port, host).pause();
    await once(socket, "connect");
    return socket;
  };
  return attempt("127.0.0.1").catch(() => attempt("::1"));
}

process.on("message", (message: Order | (Question & { id: number })) => {
  if (!("id" in message)) return obey(message);
  const { id } = message;
  answer(message).then(
    (handle) => report({ type: "answer", id }, handle),
    (error) => report({ type: "answer", id, error: messageOf(error) }),
  );
});

// The channel closes however the host ends, also by SIGKILL.
process.on("disconnect", () => obey({ type: "close" }));
