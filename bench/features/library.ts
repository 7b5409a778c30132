import { join } from "node:path";
import { build } from "vite";
import type { Processes } from "./processes.ts";
import type { Order } from "./program.ts";

/** Gives program.ts as JavaScript. Stripping its types as it runs would add 40 MB to the library's memory. */
export async function buildProgram(folder: string): Promise<string> {
  const outDir = join(folder, "program");
  const external = (id: string) => id.startsWith("callwright");
  await build({
    configFile: false,
    logLevel: "warn",
    ssr: { noExternal: true },
    build: {
      ssr: join(import.meta.dirname, "program.ts"),
      target: "esnext",
      outDir,
      emptyOutDir: false,
      rolldownOptions: {
        external,
        output: { entryFileNames: "main.mjs", paths: (id) => (external(id) ? import.meta.resolve(id) : id) },
      },
    },
  });
  return join(outDir, "main.mjs");
}

export async function timeInLibrary(program: string, order: Order, processes: Processes): Promise<number> {
  return Number((await processes.run([program, JSON.stringify(order)])).stdout);
}
