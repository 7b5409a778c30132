// Bundles src/, because Node loads a few large modules much sooner than hundreds of small ones.
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { defineConfig, normalizePath, type Plugin } from "vite";
import { root } from "./set-up.ts";

const ENTRIES = [
  ...["index", "parse/index", "testing/index", "cli/main"],
  // Started by their paths.
  ...[
    "sandbox/commands/runner/main",
    "sandbox/confine/enter-namespaces",
    "sandbox/files/document-worker",
    "sandbox/staging/mount-helper",
  ],
];

const source = normalizePath(join(root, "src"));
const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** Lets a module find other files from the place that it has in src/, whichever chunk it lands in. */
const keepPlaces: Plugin = {
  name: "keep-places",
  transform: {
    filter: { code: "import.meta" },
    handler(code, id) {
      if (!id.startsWith(`${source}/`)) return undefined;
      const path = `dist/${normalizePath(relative(source, id)).replace(/ts$/, "js")}`;
      const url = `new URL("${path}", import.meta.resolve("callwright/package.json")).href`;
      const filename = `process.getBuiltinModule("url").fileURLToPath(${url})`;
      const places = { url, filename, dirname: `process.getBuiltinModule("path").dirname(${filename})` };
      return code.replace(/import\.meta\.(url|filename|dirname)/g, (_, key: keyof typeof places) => places[key]);
    },
  },
};

/** An `import` of a built-in runs all its getters: that of node:http, for one, loads a WebSocket client. */
const leanBuiltIns: Plugin = {
  name: "lean-built-ins",
  renderChunk: (code) =>
    code.replace(
      /^import (?:\* as )?([\w$]+|\{.*\}) from ("node:.*");$/gm,
      (_, names: string, id: string) =>
        `const ${names.replaceAll(" as ", ": ")} = globalThis.process.getBuiltinModule(${id});`,
    ),
};

/** A chunk for a whole folder, with what it imports. Left alone, the folder would be split among many. */
const chunkOf = (folder: string) => ({
  name: folder,
  test: (id: string) => normalizePath(id).startsWith(`${source}/${folder}/`),
});

export default defineConfig({
  root,
  plugins: [keepPlaces, leanBuiltIns],
  // What is installed with the package stays outside. The few libraries that each command needs go inside.
  ssr: { noExternal: true, external: Object.keys({ ...dependencies, ...optionalDependencies }) },
  build: {
    ssr: true,
    target: "esnext",
    emptyOutDir: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: Object.fromEntries(ENTRIES.map((name) => [name, join(source, `${name}.ts`)])),
      output: {
        chunkFileNames: "chunks/[name]-[hash].js",
        codeSplitting: { groups: ["protocol", "parse"].map(chunkOf) },
      },
    },
  },
});
