import type { Json } from "./json.ts";
import type { ToolSpec } from "./messages.ts";

/** A certainty is the probability of the least likely token. Places are offsets into the raw reply. */
export interface WeighedArgument {
  key: string;
  value: Json;
  /** Where the call could have ended without this argument. */
  before: number;
  keyCertainty: number;
  certainty: number;
}

export interface WeighedCall {
  name: string;
  /** Absent when the model made the name up. */
  tool?: ToolSpec;
  start: number;
  /** Of the brace that closes the arguments. */
  end: number;
  nameCertainty: number;
  arguments: WeighedArgument[];
}

/** How sure the model was of a reply, or of as much as it has written. */
export interface Weighed {
  raw: string;
  /** The probability with which it began to call, rather than to speak. */
  callCertainty: number;
  /** Those that are whole, valid or not. */
  calls: WeighedCall[];
  /** The call that is being written, and the characters of its arguments so far. */
  open?: Pick<WeighedCall, "name" | "tool" | "nameCertainty"> & { length: number };
}

export interface Situation {
  tools: readonly ToolSpec[];
  /** The user's latest message, and all the text of the conversation. */
  asked: string;
  said: string;
  /** Whether a value could have been taken from the conversation. */
  isSupported(value: Json): boolean;
  /** A call that the model began with less certainty than this is one that it half meant to decline. */
  hesitation: number;
  /** The calls of this turn's replies so far, those that were refused among them. */
  written: readonly WeighedCall[];
  /** The reply has begun to repeat itself. */
  isStuck: boolean;
}

/** The model writes its reply again from this beginning. A remark ends with its first sentence. */
export interface Redo {
  opening: string;
  isRemark?: boolean;
}

/** An aid that looks at a reply's calls before they are proposed. It needs no run, so it works in the gateway too. */
export interface SecondLook {
  name: string;
  look(reply: Weighed, situation: Situation): Redo | undefined;
}
