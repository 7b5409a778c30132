import { keepPreviousData } from "@tanstack/react-query";
import { Bot, Columns3, Cpu, Monitor, Moon, Search, SquarePen, Sun } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { type Output, useApi } from "../lib/api.ts";
import { ago, baseName, printableLine } from "../lib/format.ts";
import { chooseTheme, storedTheme, THEMES } from "../lib/theme.ts";
import { Button, IconButton } from "./buttons.tsx";
import "./sidebar.css";

const PAGE = 50;
const HISTORY_POLL_MS = 1500;

const SCREENS = [
  { href: "/", label: "New job", icon: SquarePen },
  { href: "/agents", label: "Agents", icon: Bot },
  { href: "/compare", label: "Compare", icon: Columns3 },
  { href: "/models", label: "Models", icon: Cpu },
];

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

export function useHistory(search = "", limit = PAGE) {
  return useApi(
    "runs.list",
    { search, limit },
    { refetchInterval: HISTORY_POLL_MS, placeholderData: keepPreviousData },
  );
}

/** In a narrow window it is a popover; in a wide one the style sheet keeps it in place. */
export function Sidebar() {
  const [location] = useLocation();
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const { data: runs } = useHistory(search, limit);
  const linkTo = (href: string) => ({
    href,
    "aria-current": location === href || location.startsWith(`${href}/`) ? ("page" as const) : undefined,
    onClick: () => document.getElementById("sidebar")?.hidePopover(),
  });

  return (
    <nav id="sidebar" popover="auto" aria-label="Callwright">
      <div className="row brand">
        <img src="/icon.svg" alt="" width={22} height={22} />
        <strong className="grow">Callwright</strong>
        <ThemeButton />
      </div>
      <ul>
        {SCREENS.map(({ href, label, icon: Icon }) => (
          <li key={href}>
            <Link className="row entry" {...linkTo(href)}>
              <Icon aria-hidden /> {label}
            </Link>
          </li>
        ))}
      </ul>
      <label className="search">
        <Search aria-hidden />
        <input
          type="search"
          aria-label="Search the history"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </label>
      <div className="history">
        <ul aria-label="History">
          {runs?.map((run) => (
            <li key={run.id}>
              <Link className="entry" {...linkTo(`/runs/${run.id}`)}>
                <RunEntry run={run} />
              </Link>
            </li>
          ))}
        </ul>
        {runs?.length === 0 && (
          <p className="small muted">{search ? "Nothing matches." : "Your jobs will appear here."}</p>
        )}
        {runs?.length === limit && (
          <Button className="quiet" onClick={() => setLimit(limit + PAGE)}>
            Show older
          </Button>
        )}
      </div>
    </nav>
  );
}

type Run = Output<"runs.list">[number];

function flagOf({ status, why, serving }: Run): [tone: string, label: string] | undefined {
  if (status === "live") return ["accent", "Working"];
  if (status === "waiting") return ["warning", "Needs you"];
  if (status === "interrupted") return ["muted", "Interrupted"];
  if (serving) return ["good", "Serving"];
  return why === "failed" ? ["bad", "Failed"] : undefined;
}

function RunEntry({ run }: { run: Run }) {
  const [tone = "muted", label = ago(run.updatedAt)] = flagOf(run) ?? [];
  return (
    <>
      <span className="clip">{printableLine((run.title ?? "Untitled").replace(/\s+/g, " "))}</span>
      <span className="row small">
        <span className="grow clip muted">{run.workspace && baseName(run.workspace)}</span>
        <span className={tone}>{label}</span>
      </span>
    </>
  );
}

function ThemeButton() {
  const [theme, setTheme] = useState(storedTheme);
  const next = THEMES[THEMES.indexOf(theme) + 1] ?? THEMES[0];
  function cycle() {
    chooseTheme(next);
    setTheme(next);
  }
  return <IconButton icon={THEME_ICONS[theme]} label={`Theme: ${theme}. Switch to ${next}`} onClick={cycle} />;
}
