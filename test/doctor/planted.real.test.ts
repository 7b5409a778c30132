import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { PLAIN_TEMPLATE } from "../support/scripted-gguf.ts";
import { OLLAMA_PLAIN_TEMPLATE, startLlamaServer, startOllama } from "../support/servers.ts";
import { clinic, IGNORES_RESULTS, nodeOf, SOUND, TALKS } from "./scripts.ts";

const XML_CALL = "<function=save_note>\n<parameter=text>\nbuy oat milk\n</parameter>\n</function>";
const GO_TEMPLATE = `{{ if .Tools }}<|im_start|>system
Tools: {{ json .Tools }}<|im_end|>
{{ end }}${OLLAMA_PLAIN_TEMPLATE.replace(
  "{{ .Content }}",
  '$&{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>\n{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}\n</tool_call>{{ end }}{{ end }}',
)}`;
const JINJA_WITHOUT_RESULTS = `{% if tools %}Tools: {{ tools | tojson }}{% endif %}${PLAIN_TEMPLATE.replace(
  "{{ m.content }}",
  '{% if m.role != "tool" %}$&{% endif %}{% for c in m.tool_calls or [] %}<tool_call>\n{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}\n</tool_call>{% endfor %}',
)}`;

const ollama = await startOllama();
let created = 0;
afterAll(() => ollama[Symbol.asyncDispose]());

/** Each server's way to serve a script, and to plant the faults of a set-up. Threads would only wait on each other. */
const SERVERS = {
  ollama: {
    async serve(user, { replies = SOUND, parameters, ...fields } = {}) {
      const model = `planted${created++}`;
      await ollama.create(model, await user.gguf(replies), {
        template: GO_TEMPLATE,
        parameters: { num_thread: 1, ...parameters },
        ...fields,
      });
      return { url: ollama.url, model };
    },
    noTools: { template: OLLAMA_PLAIN_TEMPLATE },
    noResults: { template: GO_TEMPLATE.replace("{{ .Content }}", '{{ if ne .Role "tool" }}$&{{ end }}') },
    smallContext: { parameters: { num_ctx: 256 } },
    wrongParser: { parser: "qwen3-coder" },
  },
  "llama-server": {
    async serve(user, { replies = SOUND, template, flags = [] } = {}) {
      const server = await startLlamaServer(await user.gguf(replies, { template }), ["--threads", "1", ...flags]);
      onTestFinished(() => server[Symbol.asyncDispose]());
      return { url: server.url };
    },
    noTools: { template: PLAIN_TEMPLATE },
    noResults: { template: JINJA_WITHOUT_RESULTS },
    smallContext: { flags: ["--ctx-size", "256"] },
    wrongParser: { replies: SOUND.with(1, { when: "oat milk", say: XML_CALL }) },
  },
};

describe.each(Object.entries(SERVERS))("on %s", (_, server) => {
  async function diagnosed(planted, user = clinic()) {
    return user.diagnose(await server.serve(user, planted));
  }

  test("a sound set-up gets no verdict, and its files show each stage", async () => {
    const diagnosis = await diagnosed({});
    expect(diagnosis.verdict).toBeNull();
    expect(diagnosis.profile).toMatchObject({ mode: "native", constraints: "retry" });
    expect(diagnosis.tokens.evaluated).toBeLessThanOrEqual(8000);
    for (const id of ["call", "checks", "postcondition", "result", "choice", "restraint", "parallel", "multiline"])
      expect(nodeOf(diagnosis, id).routes, id).toEqual({ callwright: "passed", bare: "passed" });
    expect(nodeOf(diagnosis, "streaming").state).toBe("passed");
    expect(nodeOf(diagnosis, "toolChoice").routes).toEqual({ callwright: "passed", bare: "warned" });

    const file = (name) => readFileSync(join(diagnosis.evidenceFolder, "07-bare-call", name), "utf8");
    expect(JSON.parse(file("01-request.json")).tool_choice.function.name).toBe("save_note");
    expect(file("01-prompt.txt")).toContain("<|im_start|>system\nTools:");
    expect(file("01-raw.txt")).toMatch(/^<tool_call>/);
    expect(JSON.parse(file("parsed.json")).calls[0].arguments).toEqual({ text: "buy oat milk" });
  });

  test("a template without tools", async () => {
    const { verdict, profile } = await diagnosed(server.noTools);
    expect(verdict).toMatchObject({ layer: "template", check: "prompt", routes: ["bare"] });
    expect(profile.mode).toBe("prompted");
  });

  test("a template that drops results", async () => {
    expect((await diagnosed(server.noResults)).verdict).toMatchObject({ layer: "template", check: "result" });
  });

  test("a context that is too small", async () => {
    const { verdict } = await diagnosed(server.smallContext);
    expect(verdict.layer).toBe("context");
    expect(verdict.fix).toMatch(/num_ctx|--ctx-size/);
  });

  test("the wrong parser", async () => {
    const { verdict } = await diagnosed(server.wrongParser);
    expect(verdict).toMatchObject({ layer: "parser", check: "raw", routes: ["bare"] });
  });

  test("a model that only talks", async () => {
    const { verdict, profile } = await diagnosed({ replies: TALKS });
    expect(verdict).toMatchObject({ layer: "model", check: "raw", routes: ["callwright", "bare"] });
    expect(profile).toBeUndefined();
  });

  test("a model that ignores results", async () => {
    const { verdict } = await diagnosed({ replies: IGNORES_RESULTS });
    expect(verdict).toMatchObject({ layer: "model", check: "result", routes: ["callwright", "bare"] });
  });

  test("a tool that reports success and does nothing", async () => {
    const user = clinic();
    mkdirSync(join(user.home, "doctor"));
    symlinkSync("/dev/null", join(user.home, "doctor", "note.txt"));
    expect((await diagnosed({}, user)).verdict).toMatchObject({ layer: "tool", check: "postcondition" });
  });
});
