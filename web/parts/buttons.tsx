import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";

const COPIED_MS = 1500;

type ButtonProps = ComponentProps<"button"> & { icon?: LucideIcon; busy?: boolean };

export function Button({ icon: Icon, busy, className = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${className}`} {...rest} disabled={busy || rest.disabled}>
      {busy ? <Spinner /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "quiet", ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button className={`icon ${className}`} aria-label={label} title={label} {...rest} />;
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return <IconButton icon={copied ? Check : Copy} label={copied ? "Copied" : label} onClick={copy} />;
}

export function Spinner() {
  return <LoaderCircle className="spin" aria-hidden />;
}
