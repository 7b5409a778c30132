import { QueryClient, type UseQueryOptions, useMutation, useQuery } from "@tanstack/react-query";
import type { Actions, Failure } from "../../src/app/api.ts";
import { printable } from "./format.ts";
import { authorization } from "./token.ts";

type Name = keyof Actions;
export type Input<N extends Name> = Parameters<Actions[N]>[0];
export type Output<N extends Name> = Awaited<ReturnType<Actions[N]>>;

const JOB_POLL_MS = 300;

/** The app answered, and said no. Any other error means that it could not be reached. */
export class Refusal extends Error {
  readonly status: number;
  readonly askAgain: boolean;

  constructor(status: number, { message, askAgain = false }: Partial<Failure>) {
    super(message ?? `The request failed with status ${status}.`);
    this.status = status;
    this.askAgain = askAgain;
  }
}

// The app is on this machine, so it makes no difference that the browser thinks itself offline.
export const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

export async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`/api/${path}`, { ...init, headers: authorization() }).catch((cause: unknown) => {
    throw new Error("Callwright does not answer. Is it still running?", { cause });
  });
  if (response.ok) return response;
  throw new Refusal(response.status, await response.json().catch(() => ({})));
}

export async function call<N extends Name>(name: N, input: Input<N>): Promise<Output<N>> {
  try {
    return await (await request(name, { method: "POST", body: JSON.stringify(input) })).json();
  } catch (error) {
    if (!(error instanceof Refusal && error.askAgain && confirm(printable(error.message)))) throw error;
    const { agreed = [] } = input as { agreed?: string[] };
    return call(name, { ...input, agreed: [...agreed, error.message] });
  }
}

export function useApi<N extends Name>(name: N, input: Input<N>, options?: Partial<UseQueryOptions<Output<N>>>) {
  return useQuery({ queryKey: [name, input], queryFn: () => call(name, input), ...options });
}

/** Afterwards, whatever is shown of the same subject is read again: `runs.list` after `runs.send`. */
export function useAction<N extends Name>(name: N) {
  const subject = (name: unknown) => String(name).split(".")[0];
  return useMutation({
    mutationFn: (input: Input<N>) => call(name, input),
    onSettled: () =>
      void queries.invalidateQueries({ predicate: ({ queryKey }) => subject(queryKey[0]) === subject(name) }),
  });
}

/** How a job stands, kept up to date while it runs. */
export function useJob<N extends Extract<Name, `${string}.state`>>(name: N): Output<N> | undefined {
  const isRunning = (state: unknown) => (state as Output<N> | undefined)?.status === "running";
  return useApi(name, {}, { refetchInterval: ({ state }) => isRunning(state.data) && JOB_POLL_MS }).data;
}
