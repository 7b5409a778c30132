import { useState } from "react";
import type { ModelRef } from "../../../src/app/action.ts";
import { type Output, useAction, useApi } from "../../lib/api.ts";
import { baseName, formatBytes, printableLine } from "../../lib/format.ts";
import { Button } from "../../parts/buttons.tsx";
import { DownloadOffer } from "../../parts/download.tsx";
import { Section, TextField } from "../../parts/fields.tsx";
import { useDefaultModel } from "../../parts/job-set-up.tsx";
import { ErrorNotice } from "../../parts/notice.tsx";

type Listed = Output<"models.list">[number];

const PLACES: Partial<Record<Listed["where"], string>> = { disk: "On disk", unfinished: "Partly downloaded" };

export function ModelList() {
  const { data: models, error } = useApi("models.list", {});
  const { name: usual, data: fallback } = useDefaultModel();
  const use = useAction("models.use");
  const current = models?.find(({ name, file }) => usual && (usual === name || usual === file));
  const offer = use.data?.offer ?? (fallback && "offer" in fallback ? fallback.offer : undefined);

  return (
    <Section title="Your models" hint="On this machine’s disk, and on a running Ollama or LM Studio.">
      <ErrorNotice error={error ?? use.error ?? (fallback && "fault" in fallback ? fallback.fault : null)} />
      <ul className="models">
        {usual && models && !current && (
          <li className="row">
            <Name name={usual} detail={usual} />
            <span className="badge accent">default</span>
          </li>
        )}
        {models?.map((model) => {
          const { name, url, where, bytes, tools } = model;
          const facts = [PLACES[where] ?? where, bytes && formatBytes(bytes), tools && "trained for tools"];
          return (
            <li key={`${url} ${name}`} className="row">
              <Name name={name} detail={facts.filter(Boolean).join(" · ")} />
              {model === current ? (
                <span className="badge accent">default</span>
              ) : (
                <Button aria-label={`Use ${name}`} onClick={() => use.mutate({ model: name, url })}>
                  Use
                </Button>
              )}
            </li>
          );
        })}
      </ul>
      {models?.length === 0 && !usual && <p className="muted">None was found.</p>}
      <DownloadOffer offer={offer?.name === current?.name ? undefined : offer} />
      <AddModel busy={use.isPending} onAdd={use.mutate} />
    </Section>
  );
}

function Name({ name, detail }: { name: string; detail: string }) {
  return (
    <div className="grow" title={name}>
      <p className="clip">
        <strong>{printableLine(baseName(name))}</strong>
      </p>
      <p className="small muted clip">{printableLine(detail)}</p>
    </div>
  );
}

function AddModel({ busy, onAdd }: { busy: boolean; onAdd(model: ModelRef): void }) {
  const [model = "", setModel] = useState<string>();
  const [url, setUrl] = useState<string>();
  return (
    <form className="row bottom wrap" action={() => onAdd({ model: model.trim(), url: url?.trim() })}>
      <TextField label="Another model" placeholder="GGUF file, or owner/repository" value={model} onChange={setModel} />
      <TextField label="Its server, if any" placeholder="http://127.0.0.1:8080" value={url} onChange={setUrl} />
      <Button type="submit" busy={busy} disabled={!model}>
        Use it
      </Button>
    </form>
  );
}
