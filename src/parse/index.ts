export type { ParsedCall, Problem, ProblemCode, Reading, Repair, Span } from "../protocol/reading.ts";
export { guardPatterns } from "../schema/validate.ts";
export type { Format } from "./format.ts";
export { readNativeCall } from "./native.ts";
export { createParser, type Parser, type ParserOptions, parse } from "./parser.ts";
export type { Tools } from "./toolbox.ts";
export type { ParseEvent } from "./transcript.ts";
