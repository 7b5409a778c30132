import { afterEach, expect, test, vi } from "vitest";
import { redactHostDetails, redactSecrets } from "../../src/host/redact.ts";

afterEach(() => vi.unstubAllEnvs());

test.each([
  [`key sk-${"a1".repeat(12)} refused`, "key [redacted] refused"],
  ["Authorization: Bearer abc.def-123", "Authorization: Bearer [redacted]"],
  ["postgres://ann:s3cret@db/stock", "postgres://ann:[redacted]@db/stock"],
  ["Authorization: Basic YW5uOnB3ZA==, Bearer 12345678", "Authorization: Basic [redacted], Bearer [redacted]"],
  ["redis://:a:b@one,amqp://bo:c@two", "redis://:[redacted]@one,amqp://bo:[redacted]@two"],
  ["GET /v1?api_key=abcd1234&page=2", "GET /v1?api_key=[redacted]&page=2"],
  ['{"password": "open sesame", "n": 1}', '{"password": "[redacted]", "n": 1}'],
  [String.raw`"{\"token\":\"abcdefgh\"}"`, String.raw`"{\"token\":\"[redacted]\"}"`],
  ["a\n-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY-----\nb", "a\n[redacted]\nb"],
])("hides the secret in %j", (text, redacted) => expect(redactSecrets(text)).toBe(redacted));

test.each([
  "token: must be a string",
  "max_tokens=4096",
  "the bearer instrument",
  "if (password==other)",
  "http://host:8080/a@b",
])("leaves %j", (text) => expect(redactSecrets(text)).toBe(text));

test("hides the value of a secret environment variable", () => {
  vi.stubEnv("STOCK_API_KEY", "plain-looking");
  expect(redactSecrets("sent plain-looking")).toBe("sent [redacted]");
});

test.each([
  ["open '/home/ann/a.txt' failed", "open '…/a.txt' failed"],
  ["open '/home/Ann Lee/My Files/a.txt' failed", "open '…/a.txt' failed"],
  [String.raw`C:\Users\ann\a.txt is locked`, "…/a.txt is locked"],
  ['app.get("/api/users") at /user/name', 'app.get("/api/users") at /user/name'],
  ["at file:///srv/app/main.js", "at …/main.js"],
  ["/etc/passwd is outside the workspace", "/etc/passwd is outside the workspace"],
  [
    "see https://example.com/a/b, ./src/a/b.ts or src/**/a/b",
    "see https://example.com/a/b, ./src/a/b.ts or src/**/a/b",
  ],
])("host paths in %j", (text, redacted) => expect(redactHostDetails(text, '{"path":"/etc/passwd"}')).toBe(redacted));

test.each([
  ["total (src/cart.js:3:9)", true],
  ["async src/cart.js:3:9", true],
  ["Object.<anonymous> (app/(shop)/my page.js:3:9)", true],
  ["run (/tmp/try.js:1:2)", true],
  ["Module._compile (node:internal/modules/cjs/loader:1:2)", false],
  ["async node:internal/main:1:2", false],
  ["open (/opt/my app/host.js:1:2)", false],
  ["file:///srv/host.js:1:2", false],
  [String.raw`open (C:\app\host.js:1:2)`, false],
  ["eval (eval at run (/opt/host.js:1:2), <anonymous>:1:2)", false],
  ["Array.map (<anonymous>)", false],
])("the frame %j is kept: %s", (frame, isKept) => {
  const text = `Error\n    at ${frame}`;
  expect(redactHostDetails(text, '{"command":"node /tmp/try.js"}')).toBe(isKept ? text : "Error");
});
