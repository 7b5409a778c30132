import { EventEmitter } from "node:events";
import { newRunId } from "../agent/run.ts";
import { loadAgent, untrustedWarnings } from "../config/agents.ts";
import { CallwrightError } from "../protocol/errors.ts";
import { relativeTo } from "../sandbox/files/paths.ts";
import { realPath } from "../sandbox/files/workspace.ts";
import { mergeModelSettings } from "../session/open-model.ts";
import { openSession, pastRun, type RunSettings, type Session } from "../session/session.ts";
import { type Begin, Conversation } from "./conversation.ts";
import type { Services } from "./services.ts";

const TIDY_MS = 2000;

export interface SetUp extends RunSettings {
  agent?: string;
  workspace?: string;
}

/** The page asks this, and repeats its request with the question among those `agreed` to. */
export class NeedsAgreement extends CallwrightError {
  constructor(question: string) {
    super("NEEDS_PERSON", question);
  }
}

/** The runs that this app has worked on since it was started. */
export class Conversations implements AsyncDisposable {
  /** Emits a run's id whenever there is something new to show of it. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly #services: Services;
  readonly #byId = new Map<string, Conversation>();
  readonly #tidying = setInterval(() => Promise.allSettled(this.#byId.values().map((held) => held.tidy())), TIDY_MS);

  constructor(services: Services) {
    this.#services = services;
  }

  get(id: string): Conversation | undefined {
    return this.#byId.get(id);
  }

  async start(setUp: SetUp, prompt: string, agreed: string[]): Promise<string> {
    const id = newRunId();
    try {
      await this.#sit(
        id,
        () => setUp,
        agreed,
        (session, options) => session.send(prompt, options),
      );
      return id;
    } catch (error) {
      this.#byId.delete(id);
      throw error;
    }
  }

  /** Takes up a run as it was begun, here or in a terminal. */
  carryOn(id: string, agreed: string[], begin: Begin): Promise<void> {
    const setUp = () => {
      const { agent, workspace, settings } = pastRun(this.#services.store, id);
      if (workspace) return { ...settings, agent, workspace };
      throw new CallwrightError("USAGE", "This run has no workspace; carry it on from the program that began it.");
    };
    return this.#sit(id, setUp, agreed, begin);
  }

  /** Takes a folder from the runs that merely wait there, and refuses while one works or has a command running there. */
  async freeFolder(folder: string, runId: string): Promise<void> {
    const root = realPath(folder);
    for (const [id, other] of this.#byId) {
      const held = other.session?.workspace;
      if (id === runId || !held || held.readOnly || !(relativeTo(held.root, root) ?? relativeTo(root, held.root)))
        continue;
      const use = other.isWorking
        ? "is at work"
        : Boolean(other.session?.listRunningJobs().length) && "has a command running";
      if (use) {
        const title = this.#services.store.runs.resolve(id).title?.slice(0, 60);
        throw new CallwrightError("BUSY", `“${title}” ${use} in this folder. Stop it, or choose another folder.`);
      }
      await other[Symbol.asyncDispose]();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    clearInterval(this.#tidying);
    await using all = new AsyncDisposableStack();
    for (const conversation of this.#byId.values()) all.use(conversation);
  }

  #sit(id: string, setUp: () => SetUp, agreed: string[], begin: Begin): Promise<void> {
    const conversation = this.#byId.getOrInsertComputed(id, () => new Conversation(() => this.changes.emit(id)));
    return conversation.sit((signal) => this.#open(id, conversation, setUp(), agreed, signal), begin);
  }

  async #open(id: string, conversation: Conversation, setUp: SetUp, agreed: string[], signal: AbortSignal) {
    const { home, store, modelSettings: launch, openModel } = this.#services;
    const { agent, workspace, model, ...settings } = setUp;
    const loaded = await loadAgent(agent, { home, workspace });
    const { profile } = loaded;
    if (!settings.readOnly && profile.permissions.write.length) await this.freeFolder(profile.workspace, id);
    const modelSettings = mergeModelSettings(launch, profile, model);
    // With no `approve`, a run that needs approval stops and waits in the log, where it outlives the app.
    const session: Session = await openSession({
      ...settings,
      home,
      store,
      profile,
      signal,
      modelSettings,
      runId: id,
      model: () => openModel([modelSettings], signal),
      ask: (_question, signal) => conversation.ask(signal),
      async confirmChange(server, changes) {
        const question = `The MCP server ${server} has changed: ${changes.join(", ")}. Use it?`;
        if (agreed.includes(question)) return true;
        throw new NeedsAgreement(question);
      },
    });
    conversation.warnings = [...untrustedWarnings(loaded), ...session.warnings];
    return session;
  }
}
