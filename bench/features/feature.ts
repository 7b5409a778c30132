import type { Message, ToolSpec } from "../../src/index.ts";
import type { Author } from "../model-server.ts";

export type Gateway = `gateway, ${"Chat" | "Responses" | "Messages" | "Ollama"}`;

export type Interface = "library" | "command line" | "app" | Gateway;

export interface Folders {
  home: string;
  workspace: string;
}

export interface Scene extends Folders {
  /** Of the model's server. */
  url: string;
  size: number;
}

export interface Conversation {
  messages: Message[];
  tools: ToolSpec[];
}

/** What a user does, in terms that hold for every interface. Each throws unless it has done its work. */
export interface Operations {
  parse(reply: string): Promise<void>;
  /** One turn, which must end in a call. */
  turn(conversation: Conversation): Promise<void>;
  /** A job from start to answer, with every call approved. */
  run(): Promise<void>;
  /** A job up to its first call that needs approval. Gives the function that approves it and awaits the answer. */
  begin(): Promise<() => Promise<void>>;
  /** Of the latest job. */
  undo(): Promise<void>;
  compare(): Promise<void>;
  listRuns(search: string): Promise<void>;
  showRun(id: string): Promise<void>;
  exportRun(id: string): Promise<void>;
  deleteRun(id: string): Promise<void>;
  listAgents(): Promise<void>;
  doctor(): Promise<void>;
  diagnoseRun(id: string): Promise<void>;
  /** The acceptance suite, whatever the score. */
  evalSuite(repeats: number): Promise<void>;
  evalFile(path: string): Promise<void>;
}

/** The operations that one interface offers. */
export type Client = Partial<Operations> & AsyncDisposable;

export interface Trial extends Scene {
  /** Leaves what came before out of the time. */
  restartClock(): void;
}

export interface Feature {
  name: string;
  /** Of the usual input. */
  size: number;
  /** What `size` counts. A feature without one has no input to grow. */
  unit?: string;
  through: Interface[];
  fixture(folders: Folders, size: number): void;
  model?(size: number): Author;
  use(client: Operations, trial: Trial): Promise<void>;
}
