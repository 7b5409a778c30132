import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useState } from "react";
import type { Frame, Present } from "../../src/app/follow.ts";
import { queries, Refusal, request } from "./api.ts";
import { Timeline } from "./timeline.ts";

const RECONNECT_MS = 1000;

export interface RunView {
  id: string;
  timeline: Timeline;
  present: Present;
}

/** Follows a run. After a break it asks for what came after the last event that it saw. */
export function useRun(id: string): { run?: RunView; error?: Error } {
  const [view, setView] = useState<{ run?: RunView; error?: Error }>({});

  useEffect(() => {
    const timeline = new Timeline();
    let after = -1;
    let status = "";
    let connection = new AbortController();

    async function follow(signal: AbortSignal): Promise<void> {
      while (!signal.aborted) {
        try {
          for await (const { events, present } of frames(id, after, signal)) {
            for (const event of events) timeline.apply(event);
            after = events.at(-1)?.seq ?? after;
            if (status !== present.status) queries.invalidateQueries({ queryKey: ["runs.list"] });
            status = present.status;
            setView({ run: { id, timeline, present } });
          }
        } catch (error) {
          // The window itself says when the app is out of reach.
          if (error instanceof Refusal) setView({ error });
        }
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    }

    // A browser allows six connections to a host, so a hidden tab gives its own up.
    function followWhileVisible(): void {
      connection.abort();
      connection = new AbortController();
      if (!document.hidden) follow(connection.signal);
    }

    followWhileVisible();
    document.addEventListener("visibilitychange", followWhileVisible);
    return () => {
      document.removeEventListener("visibilitychange", followWhileVisible);
      connection.abort();
    };
  }, [id]);

  return view;
}

async function* frames(id: string, after: number, signal: AbortSignal): AsyncGenerator<Frame> {
  const { body } = await request(`runs/${encodeURIComponent(id)}?after=${after}`, { signal });
  const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  // Safari cannot iterate a stream.
  for (let next = await messages?.read(); next?.value && !signal.aborted; next = await messages?.read()) {
    const { event, data } = next.value;
    if (event === "failure") throw new Refusal(500, { message: data });
    yield JSON.parse(data);
  }
}
