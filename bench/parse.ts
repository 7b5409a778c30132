// The parser beside @ai-sdk-tool/parser and JSON.parse, and how its time grows on hostile text.
import { readFileSync } from "node:fs";
import { hermesProtocol } from "@ai-sdk-tool/parser";
import { createParser, parse } from "../src/parse/index.ts";
import { hostileReplies } from "../test/parse/hostile.ts";
import { TOOLS } from "../test/parse/support.ts";
import { medianMs, printTable } from "./measure.ts";

const SOURCE = readFileSync(new URL("../src/parse/scanner.ts", import.meta.url), "utf8");
const PEER_TOOLS = TOOLS.map(({ name, parameters }) => ({ type: "function", name, inputSchema: parameters }));

function callOf(length: number): { json: string; reply: string } {
  const body = SOURCE.repeat(Math.ceil(length / SOURCE.length)).slice(0, length);
  const json = JSON.stringify({ name: "save", arguments: { file: "a.ts", body } });
  return { json, reply: `<tool_call>\n${json}\n</tool_call>` };
}

function chunksOf(text: string): string[] {
  return text.match(/[\s\S]{1,4}/g) ?? [];
}

function streamOurs(chunks: string[]): number {
  const parser = createParser({ tools: TOOLS });
  for (const chunk of chunks) parser.push(chunk);
  return parser.end().reading.calls.length;
}

async function streamPeer(chunks: string[]): Promise<number> {
  const parts = [...chunks.map((delta) => ({ type: "text-delta", id: "0", delta })), { type: "finish" }];
  const output = ReadableStream.from(parts).pipeThrough(hermesProtocol().createStreamParser({ tools: PEER_TOOLS }));
  return (await Array.fromAsync(output)).filter(({ type }) => type === "tool-call").length;
}

function expectOneCall(count: number): void {
  if (count !== 1) throw new Error(`Expected one call, and got ${count}`);
}

const streamed = [];
for (const length of [1000, 100_000]) {
  const chunks = chunksOf(callOf(length).reply);
  const ours = await medianMs(() => expectOneCall(streamOurs(chunks)), { batch: 1e6 / length / 5 });
  const peerRuns = length > 1000 ? { rounds: 1, warmUp: 0 } : { batch: 10 };
  const peer = await medianMs(async () => expectOneCall(await streamPeer(chunks)), peerRuns);
  streamed.push([length / 1000, ours, peer, peer / ours]);
}
printTable(["Streamed by 4 characters, kB", "Callwright, ms", "@ai-sdk-tool/parser, ms", "Times faster"], streamed);

const whole = [];
for (const length of [1000, 10_000, 100_000, 5_000_000]) {
  const { json, reply } = callOf(length);
  const batch = Math.ceil(5e6 / length);
  const ours = await medianMs(() => expectOneCall(parse(reply, { tools: TOOLS }).calls.length), { batch });
  const native = await medianMs(() => JSON.parse(json), { batch });
  whole.push([length / 1000, ours, native, ours / native]);
}
printTable(["Given whole, kB", "Callwright, ms", "JSON.parse, ms", "Times slower"], whole);

const growth = [];
const long = new Map(hostileReplies(200_000));
for (const [name, short] of hostileReplies(20_000)) {
  const row: (string | number)[] = [name];
  const wholeMs = (text: string, batch: number) => medianMs(() => parse(text, { tools: TOOLS }), { rounds: 3, batch });
  const streamedMs = (text: string, batch: number) => {
    const chunks = chunksOf(text);
    return medianMs(() => streamOurs(chunks), { rounds: 3, batch });
  };
  for (const time of [wholeMs, streamedMs]) {
    const longMs = await time(long.get(name) ?? "", 1);
    row.push(longMs, longMs / (await time(short, 5)));
  }
  growth.push(row);
}
printTable(["Hostile text, 200 kB", "Whole, ms", "Times 20 kB", "Streamed, ms", "Times 20 kB"], growth);
