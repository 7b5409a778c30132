import { Route, Switch, useLocation } from "wouter";
import { Refusal } from "./lib/api.ts";
import { CrashGuard } from "./parts/crash-guard.tsx";
import { Notice } from "./parts/notice.tsx";
import { Screen } from "./parts/screen.tsx";
import { Sidebar, useHistory } from "./parts/sidebar.tsx";
import { AgentsScreen } from "./screens/agents/agents-screen.tsx";
import { CompareScreen } from "./screens/compare/compare-screen.tsx";
import { ModelsScreen } from "./screens/models/models-screen.tsx";
import { RunScreen } from "./screens/run/run-screen.tsx";
import { StartScreen } from "./screens/start/start-screen.tsx";
import "./app.css";

export function App() {
  const [location] = useLocation();
  // The history is asked for all the time, so it is the first to know that the app is gone.
  const { error } = useHistory();
  if (error instanceof Refusal && error.status === 401) return <SignedOut />;
  return (
    <div className="app">
      <button type="button" className="skip button" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <Sidebar />
      <main tabIndex={-1}>
        {error && <Notice tone="warning">{error.message} Trying again…</Notice>}
        {/* The key also gives each address a fresh screen. */}
        <CrashGuard key={location}>
          <Switch>
            <Route path="/" component={StartScreen} />
            <Route path="/runs/:id">{({ id }) => <RunScreen id={id} />}</Route>
            <Route path="/agents/:name?">{({ name }) => <AgentsScreen name={name} />}</Route>
            <Route path="/compare" component={CompareScreen} />
            <Route path="/models" component={ModelsScreen} />
            <Route>
              <Screen title="Not found">
                <p className="empty">There is nothing at this address.</p>
              </Screen>
            </Route>
          </Switch>
        </CrashGuard>
      </main>
    </div>
  );
}

function SignedOut() {
  return (
    <main className="signed-out">
      <title>Callwright</title>
      <img src="/icon.svg" alt="" width={48} height={48} />
      <h1>Open Callwright from its own address</h1>
      <p className="muted">
        Each start of <code>callwright app</code> prints a new one. Open it in this browser, and this window carries on.
      </p>
    </main>
  );
}
