// What a snippet in the manual may use without declaring it.
import type * as Callwright from "callwright";
import type * as Parse from "callwright/parse";

declare global {
  const createAgent: typeof Callwright.createAgent;
  const connectMcp: typeof Callwright.connectMcp;
  const parse: typeof Parse.parse;

  const model: Callwright.Model;
  const tools: Callwright.Tool[];
  const agent: Callwright.Agent<undefined>;
  const store: Callwright.Store;

  // The reader's own.
  const key: string;
  const prompt: string;
  const reply: string;
  const stream: AsyncIterable<string>;
  function show(value: unknown): void;
  function owns(tenant: string, invoice: number): boolean;
  function findInvoice(invoice: number, signal: AbortSignal): Promise<object | undefined>;
}
