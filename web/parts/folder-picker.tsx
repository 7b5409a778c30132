import { keepPreviousData } from "@tanstack/react-query";
import { CornerLeftUp, Folder, History, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { useApi } from "../lib/api.ts";
import { baseName, printableLine } from "../lib/format.ts";
import { Button } from "./buttons.tsx";
import { Dialog } from "./dialog.tsx";
import { ErrorNotice } from "./notice.tsx";
import "./folder-picker.css";

interface FolderProps {
  value: string | undefined;
  onChange(path: string): void;
}

/** A browser never tells a page where a folder is, so the app lists folders itself. */
export function FolderButton({ value, onChange, label }: FolderProps & { label?: string }) {
  const [open, setOpen] = useState(false);
  const name = baseName(value ?? "…");
  return (
    <>
      <Button
        icon={Folder}
        className={label ? "" : "chip"}
        title={value}
        aria-label={label ?? `Folder: ${name}`}
        onClick={() => setOpen(true)}
      >
        <span className="clip">{label ?? name}</span>
      </Button>
      {open && <FolderPicker value={value} onChange={onChange} onClose={() => setOpen(false)} />}
    </>
  );
}

function FolderPicker({ value, onChange, onClose }: FolderProps & { onClose(): void }) {
  const [path, setPath] = useState(value || "~");
  const browsing = useApi("folders.browse", { path: path || "~" }, { placeholderData: keepPreviousData });
  const recent = useApi("folders.suggest", {}).data?.recent ?? [];
  const { data: place, error, isPlaceholderData } = browsing;
  const canChoose = place && !place.refused && !error && !isPlaceholderData;

  function choose(chosen: string) {
    onChange(chosen);
    onClose();
  }
  const entry = (Icon: LucideIcon, name: string, target: string) => (
    <li key={target}>
      <Button icon={Icon} className="quiet" onClick={() => setPath(target)}>
        <span className="clip">{printableLine(name)}</span>
      </Button>
    </li>
  );

  return (
    <Dialog title="Choose a folder" onClose={onClose}>
      <form className="stack" action={() => (canChoose ? choose(place.path) : undefined)}>
        <input aria-label="Path" className="mono" value={path} onChange={(event) => setPath(event.target.value)} />
        {recent.length > 0 && (
          <div className="row wrap">
            {recent.map((folder) => (
              <Button key={folder} icon={History} className="chip" title={folder} onClick={() => choose(folder)}>
                {baseName(folder)}
              </Button>
            ))}
          </div>
        )}
        <ul className="folders" aria-label="Folders">
          {place?.parent && entry(CornerLeftUp, "Up one level", place.parent)}
          {place?.folders.map(({ name, path }) => entry(Folder, name, path))}
        </ul>
        <ErrorNotice error={error} />
        <div className="row">
          <p className="grow small muted" role="status">
            {place?.refused && `This ${place.refused}. Choose a project’s folder.`}
            {place && !place.refused && !place.exists && "This folder will be created."}
          </p>
          <Button type="submit" className="primary" disabled={!canChoose}>
            Use this folder
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
