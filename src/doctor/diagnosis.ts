import type { ModelInfo, ModelProfile } from "../protocol/model.ts";

/** The tree's questions, in the order in which a failure decides the verdict. */
export const CHECKS = {
  open: "The model answers",
  call: "A forced call parses",
  prompt: "The schemas are in the rendered prompt",
  raw: "The raw text holds a call",
  checks: "Schema and policy checks pass",
  postcondition: "The tool's postcondition holds",
  result: "The next turn uses the result",
  choice: "It chooses the right tool unforced",
  restraint: "It makes no call when none is needed",
  parallel: "It makes parallel calls",
  multiline: "A multi-line value arrives intact",
  streaming: "Streamed and unstreamed replies agree",
  context: "The context is large enough",
  toolChoice: "tool_choice is obeyed",
  sandbox: "Commands can be confined",
} as const;

export type CheckId = keyof typeof CHECKS;

/** From the request's way in to the result's way back. */
export const LAYERS = [
  "server",
  "client",
  "template",
  "context",
  "parser",
  "streaming",
  "model",
  "schema",
  "policy",
  "tool",
] as const;

export type Layer = (typeof LAYERS)[number];

/** `bare` is the server's own chat endpoint, as other clients meet it. */
export type Route = "callwright" | "bare";

/** `warned` is a weakness that gives no verdict. `unknown` is something that the runtime cannot show. */
export type CheckState = "pending" | "running" | "passed" | "warned" | "failed" | "unknown" | "skipped";

export interface CheckNode {
  id: CheckId;
  /** The check that this one explains. */
  parent?: CheckId;
  title: string;
  /** The worst of `routes`. */
  state: CheckState;
  routes: Partial<Record<Route, CheckState>>;
  evidence: string[];
}

export interface Verdict {
  layer: Layer;
  /** The node to light. */
  check: CheckId;
  /** With `bare` alone, Callwright works around the fault, and other clients of the server meet it. */
  routes: Route[];
  summary: string;
  evidence: string[];
  fix: string;
}

/** Something that cannot be tested from outside, and where to look. */
export interface Suspect {
  what: string;
  setting: string;
}

export interface Diagnosis {
  /** Absent when the model could not be opened. */
  model?: ModelInfo;
  /** The run that was examined, if it was not a live model. */
  run?: string;
  /** Null for a sound set-up. */
  verdict: Verdict | null;
  /** Every node, each parent before its children. */
  tree: CheckNode[];
  suspects: Suspect[];
  /** What was stored for later uses of this model. */
  profile?: ModelProfile;
  /** The folder with each request, rendered prompt, raw text and parsed call. */
  evidenceFolder?: string;
  tokens: { evaluated: number; generated: number };
}

export interface DoctorProgress {
  tree: CheckNode[];
  /** What is being tried now. */
  check: CheckId;
  route: Route;
}
