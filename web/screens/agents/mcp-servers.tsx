import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { type KeyValueKind, parseKeyValue } from "../../../src/config/key-value.ts";
import type { ServerEntries } from "../../../src/config/mcp-file.ts";
import { Button, IconButton } from "../../parts/buttons.tsx";
import { Field, LinesField, Section, TextField } from "../../parts/fields.tsx";
import type { FormProps } from "./sections.tsx";

type Server = ServerEntries[string];

/** The key stays the same while the name is typed. */
interface Row {
  key: string;
  name: string;
  server: Server;
}

export function McpServers({ settings, edit }: FormProps) {
  const [rows, setRows] = useState(() =>
    Object.entries(settings.mcpServers ?? {}).map(([name, server]): Row => ({ key: name, name, server })),
  );
  function update(next: Row[]) {
    setRows(next);
    edit({ mcpServers: next.length ? Object.fromEntries(next.map(({ name, server }) => [name, server])) : undefined });
  }

  return (
    <Section title="MCP servers" hint="Their tools need approval like any other, but they run outside the sandbox.">
      {rows.map((row, index) => (
        <ServerFields
          key={row.key}
          row={row}
          isRepeat={rows.findIndex(({ name }) => name === row.name) < index}
          onChange={(changed) => update(rows.with(index, changed))}
          onRemove={() => update(rows.toSpliced(index, 1))}
        />
      ))}
      <div>
        <Button icon={Plus} onClick={() => update([...rows, { key: crypto.randomUUID(), name: "", server: {} }])}>
          Add a server
        </Button>
      </div>
    </Section>
  );
}

interface ServerProps {
  row: Row;
  isRepeat: boolean;
  onChange(row: Row): void;
  onRemove(): void;
}

function ServerFields({ row, isRepeat, onChange, onRemove }: ServerProps) {
  const { name, server } = row;
  const change = (more: Server) => onChange({ ...row, server: { ...server, ...more } });
  const locate = (text = "") =>
    change(
      /^https?:\/\//.test(text) ? { url: text, command: undefined } : { command: text || undefined, url: undefined },
    );

  return (
    <fieldset className="panel stack" aria-label={`Server ${name}`}>
      <div className="row bottom">
        <Field label="Server name">
          {(id) => (
            <input
              id={id}
              required
              ref={(input) => input?.setCustomValidity(isRepeat ? "Another server has this name." : "")}
              value={name}
              onChange={({ target }) => onChange({ ...row, name: target.value })}
            />
          )}
        </Field>
        <TextField label="Program or URL" placeholder="npx" value={server.url ?? server.command} onChange={locate} />
        <IconButton icon={Trash2} label={`Remove the server ${name}`} onClick={onRemove} />
      </div>
      {server.url ? (
        <KeyValueField kind="header" value={server.headers} onChange={(headers) => change({ headers })} />
      ) : (
        <div className="fields">
          <LinesField
            label="Arguments"
            placeholder="One a line"
            value={server.args}
            onChange={(args) => change({ args })}
          />
          <KeyValueField kind="variable" value={server.env} onChange={(env) => change({ env })} />
        </div>
      )}
    </fieldset>
  );
}

type Pairs = Record<string, string>;

const LINE_FORMATS = {
  header: { label: "Headers", separator: ": ", example: "Name: value" },
  variable: { label: "Environment", separator: "=", example: "NAME=value" },
};

function KeyValueField({
  kind,
  value = {},
  onChange,
}: {
  kind: KeyValueKind;
  value?: Pairs;
  onChange(value: Pairs): void;
}) {
  const { label, separator, example } = LINE_FORMATS[kind];
  const parseLine = (line: string) => parseKeyValue(line, kind);
  return (
    <LinesField
      label={label}
      placeholder={example}
      value={Object.entries(value).map((entry) => entry.join(separator))}
      validateLine={(line) => (parseLine(line) ? undefined : `Write each line as “${example}”.`)}
      onChange={(lines) => onChange(Object.fromEntries(lines.map(parseLine).filter((entry) => entry !== undefined)))}
    />
  );
}
