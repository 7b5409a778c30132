import { X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { createPortal } from "react-dom";
import { Button, IconButton } from "./buttons.tsx";
import { ErrorNotice } from "./notice.tsx";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose(): void;
  children: ReactNode;
}

function showModal(dialog: HTMLDialogElement) {
  const opener = document.activeElement as HTMLElement | null;
  dialog.showModal();
  dialog.querySelector("input")?.focus();
  return () => queueMicrotask(() => opener?.focus());
}

/** Open for as long as it is drawn. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const titleId = useId();
  return createPortal(
    // React would pass a submit on to a form around the portal.
    <dialog
      ref={showModal}
      className={wide ? "wide" : undefined}
      aria-labelledby={titleId}
      onClose={onClose}
      onSubmit={(event) => event.stopPropagation()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>,
    document.body,
  );
}

interface ConfirmProps extends DialogProps {
  verb: string;
  danger?: boolean;
  action: { isPending: boolean; error: Error | null };
  onConfirm(fields: FormData): void;
}

export function ConfirmDialog({ verb, danger, action, onConfirm, children, ...dialog }: ConfirmProps) {
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          onConfirm(new FormData(event.currentTarget));
        }}
      >
        {children}
        <ErrorNotice error={action.error} />
        <div className="row end">
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" className={danger ? "danger" : "primary"} busy={action.isPending}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
