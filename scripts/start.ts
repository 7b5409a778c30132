// `npm start`: installs and builds when that is needed, then becomes the `callwright` command (by default, the app).
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, COMMAND, isStale } from "./build.ts";
import { install, root } from "./set-up.ts";

install();
if (isStale()) build();
// npm moves to the package's folder, but paths on the command line are relative to where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
if (process.argv.length === 2) process.argv.push("app");
await import(pathToFileURL(join(root, COMMAND)).href);
