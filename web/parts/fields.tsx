import { type ReactNode, useId, useState } from "react";
import "./fields.css";

export function Section({ title, hint, children }: { title: string; hint: string; children: ReactNode }) {
  return (
    <section className="section">
      <div>
        <h2>{title}</h2>
        <p className="small muted">{hint}</p>
      </div>
      <div className="stack">{children}</div>
    </section>
  );
}

export function Field({ label, children }: { label: string; children(id: string): ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children(id)}
    </div>
  );
}

interface Props<Value> {
  label: string;
  placeholder?: string;
  value: Value | undefined;
}

/** An empty field gives undefined. */
export function TextField({
  label,
  value,
  onChange,
  ...rest
}: Props<string> & { list?: string; onChange(value?: string): void }) {
  return (
    <Field label={label}>
      {(id) => (
        <input id={id} value={value ?? ""} onChange={(event) => onChange(event.target.value || undefined)} {...rest} />
      )}
    </Field>
  );
}

export function NumberField({
  label,
  value,
  onChange,
  placeholder,
}: Props<number> & { onChange(value?: number): void }) {
  return (
    <Field label={label}>
      {(id) => (
        <input
          id={id}
          type="number"
          min={0}
          step="any"
          placeholder={placeholder}
          defaultValue={value}
          onChange={({ target }) => onChange(target.value ? target.valueAsNumber : undefined)}
        />
      )}
    </Field>
  );
}

function splitLines(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

/** A list, one entry a line. It keeps its own text, so that a blank line survives until it is filled. */
export function LinesField({
  label,
  value = [],
  onChange,
  placeholder,
  validateLine,
}: Props<string[]> & {
  onChange(value: string[]): void;
  /** Returns an error message for an invalid line, which blocks the form's submission. */
  validateLine?(line: string): string | undefined;
}) {
  const [text, setText] = useState(value.join("\n"));
  const error = splitLines(text)
    .map((line) => validateLine?.(line))
    .find(Boolean);
  function change(next: string) {
    setText(next);
    onChange(splitLines(next));
  }
  return (
    <Field label={label}>
      {(id) => (
        <textarea
          id={id}
          ref={(textarea) => textarea?.setCustomValidity(error ?? "")}
          className="mono"
          spellCheck={false}
          placeholder={placeholder}
          value={text}
          onChange={(event) => change(event.target.value)}
        />
      )}
    </Field>
  );
}
