import { createRequire } from "node:module";
import { Command, InvalidArgumentError, Option } from "commander";
import type { SuiteName } from "../evals/suites.ts";
import { numberBetween, repeated, withModelFlags, withServerFlags } from "./flags.ts";

/** An action whose code is loaded only when it runs. What it returns is the exit code. */
function load<Name extends string>(module: () => Promise<Record<Name, (...args: never[]) => unknown>>, name: Name) {
  return async (...args: unknown[]) => {
    const code = await (await module())[name](...(args as never[]));
    if (typeof code === "number") process.exitCode = code;
  };
}

function usageError(text: string): string {
  const cause = text.replace(/^error: |\.?\s*$/g, "").replaceAll("\n", " ");
  return `callwright: ${cause}. See --help.\n`;
}

function parseRequestNumber(text: string): string {
  if (/^(?:[1-9]\d*|last)$/.test(text)) return text;
  throw new InvalidArgumentError('Give a positive integer or "last".');
}

const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };

export const program = new Command("callwright")
  .description("Makes local language models call tools reliably and safely.")
  .version(version)
  .addHelpText("after", '\nTo begin, in a project\'s folder: callwright run "Say what you want done"')
  .configureOutput({ outputError: (text, write) => write(usageError(text)) })
  .exitOverride();

/** Commands of which `list` is the default. Left alone, a misspelt one would be taken as an argument of `list`. */
function group(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .hook("preSubcommand", (parent) => {
      const [word] = parent.args;
      const known = parent.commands.map((command) => command.name());
      if (word && !word.startsWith("-") && !known.includes(word))
        parent.error(`unknown command '${word}'. Choose from: ${known.join(", ")}`);
    });
}

function withRunFlags(command: Command): Command {
  return withModelFlags(command)
    .option("-y, --yes", "approve what the agent's permissions allow, and a model download")
    .option("--allow-net <host>", "let commands reach this host (repeatable)", repeated)
    .option("--check <command>", "the job is not done until this command succeeds")
    .option("--keep", "keep the job's servers and other commands running until Ctrl-C")
    .option("--json", "print one event a line instead of the answer");
}

withRunFlags(program.command("run"))
  .description("do a job in a folder; with no prompt, hold a conversation")
  .argument("[prompt...]")
  .option("-w, --workspace <folder>", "the folder to work in (default: the current one)")
  .option("-a, --agent <name>", "the agent profile to use")
  .option("--read-only", "offer no way to change anything")
  .option("--no-read-only", "let the follow-up of a read-only run make changes")
  .option("-c, --continue", "follow up the latest run in this workspace")
  .action(load(() => import("./run.ts"), "runCommand"));

program
  .command("undo [run]")
  .description("restore what a run changed (default: the latest that changed this workspace)")
  .option("-w, --workspace <folder>", "default: the current folder")
  .option("--request <n>", 'only the request with this number, or "last"', parseRequestNumber)
  .option("--all", "also restore files that changed after the run, or that the run may not have changed")
  .option("--dry-run", "only say what would be restored")
  .action(load(() => import("./undo.ts"), "undoCommand"));

const runs = group("runs", "list, show, resume, export and delete runs");
const runsFile = () => import("./runs.ts");
runs
  .command("list", { isDefault: true })
  .description("list runs, newest first")
  .option("--search <text>", "only runs that mention this")
  .option("--limit <count>", "how many", numberBetween(1, 1_000_000))
  .option("--json", "print JSON")
  .action(load(runsFile, "runsListCommand"));
runs
  .command("show <run>")
  .description("show what happened")
  .option("--json", "print one event a line")
  .action(load(runsFile, "runsShowCommand"));
withRunFlags(runs.command("resume <run>"))
  .description("carry on a run that is waiting or was interrupted")
  .option("--answer <text>", "answer the question that the run is waiting on")
  .action(load(() => import("./run.ts"), "resumeCommand"));
runs
  .command("export <run>")
  .description("print a run for a bug report")
  .option("--content", "include prompts, arguments and results")
  .action(load(runsFile, "runsExportCommand"));
runs
  .command("delete <run>")
  .description("delete a run and all that it stored")
  .action(load(runsFile, "runsDeleteCommand"));

const models = group("models", "list, download and choose models");
const modelsFile = () => import("./models.ts");
models
  .command("list", { isDefault: true })
  .description("list the models on disk and on running servers")
  .option("--json", "print JSON")
  .action(load(modelsFile, "modelsListCommand"));
models
  .command("pull [name]")
  .description("download a model from Hugging Face")
  .option("-y, --yes", "agree to the download")
  .action(load(modelsFile, "modelsPullCommand"));
withServerFlags(models.command("use <name>"))
  .description("choose the default model")
  .option("-y, --yes", "agree to a download")
  .action(load(modelsFile, "modelsUseCommand"));
models
  .command("remove <name>")
  .description("delete a downloaded model")
  .action(load(modelsFile, "modelsRemoveCommand"));

const agents = group("agents", "manage agent profiles");
const agentsFile = () => import("./agents.ts");
agents
  .command("list", { isDefault: true })
  .description("list the profiles")
  .option("--json", "print JSON")
  .action(load(agentsFile, "agentsListCommand"));
agents.command("show <name>").description("print a profile").action(load(agentsFile, "agentsShowCommand"));
withServerFlags(agents.command("create <name>"))
  .description("create a profile")
  .option("-m, --model <name>", "its model")
  .option("--instructions <text>", "its instructions")
  .option("-w, --workspace <folder>", "its workspace")
  .option("--read-only", "grant no writes and no programs")
  .action(load(agentsFile, "agentsCreateCommand"));
agents
  .command("edit <name>")
  .description("open a profile in your editor")
  .action(load(agentsFile, "agentsEditCommand"));
agents.command("copy <from> <to>").description("copy a profile").action(load(agentsFile, "agentsCopyCommand"));
agents.command("delete <name>").description("delete a profile").action(load(agentsFile, "agentsDeleteCommand"));

const approvals = group("approvals", 'list and revoke what you approved with "always"');
const approvalsFile = () => import("./approvals.ts");
approvals
  .command("list", { isDefault: true })
  .description("list standing approvals")
  .option("--json", "print JSON")
  .action(load(approvalsFile, "approvalsListCommand"));
approvals.command("revoke <id>").description("revoke one").action(load(approvalsFile, "approvalsRevokeCommand"));

program
  .command("trust [folder]")
  .description("let a workspace's own settings, such as AGENTS.md, take effect")
  .option("--revoke", "withdraw the trust")
  .action(load(() => import("./trust.ts"), "trustCommand"));

program
  .command("tools")
  .description("print the exact schemas that the model sees, and flag weak ones")
  .option("-a, --agent <name>", "the agent profile to use")
  .option("-w, --workspace <folder>", "default: the current folder")
  .option("--json", "print JSON")
  .action(load(() => import("./tools.ts"), "toolsCommand"));

program
  .command("parse [file]")
  .description("explain a model's raw reply, from a file or standard input")
  .option("--tools <file>", "the tools that were offered, as JSON")
  .addOption(new Option("--finish <reason>", "why generation ended").choices(["stop", "length"]))
  .option("--in-reasoning", "the prompt had already opened a reasoning block")
  .option("--json", "print JSON")
  .option("--jsonl", "read {id, tools, text, finish} lines and write {id, calls, problems, content} lines")
  .action(load(() => import("./parse.ts"), "parseCommand"));

function modelCommand(usage: string, description: string): Command {
  return withModelFlags(program.command(usage).description(description)).option(
    "-y, --yes",
    "agree to a model download",
  );
}

const port = numberBetween(0, 65_535);

modelCommand("app", "open the desktop app")
  .option("--port <number>", "default: 4417, or any free one", port)
  .option("--no-open", "only print its address")
  .action(load(() => import("./app.ts"), "appCommand"));

modelCommand("serve", "stand in for a model server, and hand its clients only valid calls")
  .option("--port <number>", "default: 11435", port)
  .option("--host <address>", "default: loopback; any other needs CALLWRIGHT_GATEWAY_KEY")
  .option("--allow-host <name>", "accept this Host header too (repeatable)", repeated)
  .option("--record", "keep each turn in the store, for the app's inspector")
  .option("--concurrency <count>", "turns at once", numberBetween(1, 100_000))
  .option("--queue <count>", "requests that may wait", numberBetween(0, 100_000))
  .option("--max-body <megabytes>", "the largest request", numberBetween(1, 500))
  .action(load(() => import("./serve.ts"), "serveCommand"));

modelCommand("doctor", "say whether this model and server can call tools, and which layer fails")
  .option("--run <id>", "diagnose a run that went wrong")
  .option("--json", "print one JSON document")
  .action(load(() => import("./doctor.ts"), "doctorCommand"));

const SUITES: SuiteName[] = ["acceptance", "turns", "workspace"];

modelCommand("eval [cases]", "score a model on a built-in suite, a YAML or JSON file of cases, or a BFCL folder")
  .addOption(new Option("--suite <name>", "a built-in suite (default: acceptance)").choices(SUITES))
  .option("--only <text>", "only cases whose id or kind contains this (repeatable)", repeated)
  .option("--versus <model>", "another model to score beside it (repeatable)", repeated)
  .option("--bare", "use the server's own tool calling, with no repair, retry or aid")
  .option("--without <aid>", "switch an aid off (repeatable)", repeated)
  .option("--compare", "run the usual set-up beside --bare or --without")
  .option("--repeats <count>", "runs of each case", numberBetween(1, 1000))
  .option(
    "--min <share>",
    "the share of cases that must pass for exit status 0 (default: 1)",
    numberBetween(0, 1, { whole: false }),
  )
  .option("--fresh", "start again rather than resume")
  .option("--json", "print one JSON document")
  .option("--junit <file>", "write a JUnit report")
  .option("--html <file>", "write a page with charts and each failure's trace")
  .action(load(() => import("./eval.ts"), "evalCommand"));
