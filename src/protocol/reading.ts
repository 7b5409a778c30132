import type { JsonObject } from "./json.ts";

/** Offsets into the raw reply, in UTF-16 code units; the end is exclusive. */
export type Span = readonly [start: number, end: number];

/** One change that was needed to read a call. */
export interface Repair {
  kind: string;
  span?: Span;
}

/** A call that names an offered tool and fits its schema. */
export interface ParsedCall {
  name: string;
  arguments: JsonObject;
  repairs: Repair[];
  format: string;
  span: Span;
}

export type ProblemCode =
  | "TRUNCATED"
  | "MALFORMED"
  | "AMBIGUOUS"
  | "UNKNOWN_TOOL"
  | "VALIDATION_ERROR"
  | "CALL_IN_REASONING"
  | "LIMIT_EXCEEDED"
  | "EMPTY_REPLY"
  | "WRONG_CHOICE"
  | "INVALID_ANSWER"
  | "REPETITION"
  | "DOUBTED";

/** Why a reply, or a call in it, cannot be used. The message tells the model what to fix. */
export interface Problem {
  code: ProblemCode;
  message: string;
  /** The offered tool that the call was meant for, when that is known. */
  tool?: string;
  span?: Span;
}

/** What a reply says. Calls and problems are each in the order of the text. */
export interface Reading {
  content: string;
  reasoning: string;
  calls: ParsedCall[];
  problems: Problem[];
}
