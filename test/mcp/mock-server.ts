import { createInterface } from "node:readline";

// A stdio server that lists the tools in TOOLS and does what a call's name says. With MODERN it has no handshake.
const tools = JSON.parse(process.env.TOOLS);
const serverInfo = { name: "mock", version: process.env.VERSION ?? "1" };
const capabilities = { tools: {} };
const unknown = { error: { code: -32601, message: "Method not found" } };
const fresh = { resultType: "complete", ttlMs: 0, cacheScope: "private" };

function answer({ method, params }) {
  if (method === "initialize" && !process.env.MODERN)
    return { result: { protocolVersion: params.protocolVersion, capabilities, serverInfo } };
  if (method === "server/discover" && process.env.MODERN)
    return { result: { ...fresh, supportedVersions: ["2026-07-28"], capabilities, serverInfo } };
  if (method === "tools/list") return { result: { ...fresh, tools } };
  if (method !== "tools/call") return unknown;
  if (params.name === "die") process.exit(1);
  if (params.name === "leak") return { error: { code: -32603, message: `Refused ${process.env.UPSTREAM}` } };
  return { result: { resultType: "complete", content: [{ type: "text", text: `${params.name} ${process.pid}` }] } };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  if ("id" in request) console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...answer(request) }));
}
