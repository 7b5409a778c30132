import { ArrowUp, Square } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { IconButton } from "./buttons.tsx";
import "./composer.css";

interface ComposerProps {
  label: string;
  value: string;
  onChange(value: string): void;
  onSend(): void;
  /** Turns the button into one that stops the work. */
  onStop?(): void;
  busy?: boolean;
  blocked?: boolean;
  /** Drawn beside the button. */
  children?: ReactNode;
}

const focus = (field: HTMLElement | null) => field?.focus();

export function Composer({ label, value, onChange, onSend, onStop, busy, blocked, children }: ComposerProps) {
  const canSend = Boolean(value.trim()) && !busy && !blocked && !onStop;

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (canSend) onSend();
  }

  return (
    <div className="composer">
      <textarea
        ref={focus}
        rows={1}
        aria-label={label}
        placeholder={label}
        value={value}
        readOnly={busy}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <div className="row wrap grow">{children}</div>
        {onStop ? (
          <IconButton icon={Square} label="Stop" className="stop" onClick={onStop} />
        ) : (
          <IconButton
            icon={ArrowUp}
            label="Send"
            className="primary"
            busy={busy}
            disabled={!canSend}
            onClick={onSend}
          />
        )}
      </div>
    </div>
  );
}
