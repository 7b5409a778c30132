import { redactSecrets } from "../host/redact.ts";
import type { McpServer } from "../protocol/agent-profile.ts";

/** A shorter value of `env` is more likely a setting than a key. A shorter header is redacted only as a whole word. */
const MIN_KEY_LENGTH = 12;
const MIN_WORD_LENGTH = 3;
/** Header names and authentication schemes that cannot be secrets. */
const PUBLIC_WORD = /^(?:authorization|cookie|accept|content-type|user-agent|bearer|basic|token)$/i;

/** Redacts credentials, and whatever `text` repeats of the server's configuration that could be one. */
export function redactServerSecrets(text: string, server: McpServer): string {
  const patterns = listPossibleSecrets(server)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())])
    .toSorted((a, b) => b.length - a.length)
    .map((secret) =>
      secret.length < MIN_KEY_LENGTH ? `(?<!\\w)${RegExp.escape(secret)}(?!\\w)` : RegExp.escape(secret),
    );
  // Servers report header names in lower case.
  return redactSecrets(patterns.length > 0 ? text.replace(new RegExp(patterns.join("|"), "gi"), "[redacted]") : text);
}

function listPossibleSecrets(server: McpServer): string[] {
  if (!("url" in server)) {
    const words = Object.values(server.env ?? {}).flatMap((value) => value.split(/\s/));
    return words.filter((word) => word.length >= MIN_KEY_LENGTH);
  }
  // A token is easily typed into a header's name, or into the URL.
  const { username = "", password = "", search = "" } = URL.parse(server.url) ?? {};
  const queryValues = new URLSearchParams(search).values();
  return [...Object.entries(server.headers ?? {}).flat(), username, password, ...queryValues]
    .flatMap((value) => [value, ...value.split(/[\s,;:="]+/)])
    .filter((word) => word.length >= MIN_WORD_LENGTH && !PUBLIC_WORD.test(word));
}

/** Throws if `fetch` would reject a header. Its own error quotes the header, so this one gives only the position. */
export function checkHeaders(headers: Record<string, string> = {}): void {
  for (const [index, header] of Object.entries(headers).entries()) {
    try {
      new Headers([header]);
    } catch {
      throw new Error(`header ${index + 1} has an invalid character in its name or value`);
    }
  }
}
