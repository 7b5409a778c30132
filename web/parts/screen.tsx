import { Menu } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./buttons.tsx";

interface ScreenProps {
  title: string;
  subtitle?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Screen({ title, subtitle, actions, children }: ScreenProps) {
  return (
    <div className="screen">
      <title>{`${title} · Callwright`}</title>
      <header className="screen-header">
        <IconButton icon={Menu} label="Menu" className="quiet menu" popoverTarget="sidebar" />
        <div className="grow">
          <h1 className="clip">{title}</h1>
          {subtitle && <p className="small muted clip">{subtitle}</p>}
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}
