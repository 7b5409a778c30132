import "./styles/index.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { queries } from "./lib/api.ts";
import { applyStoredTheme } from "./lib/theme.ts";
import { signIn } from "./lib/token.ts";

applyStoredTheme();
await signIn();
addEventListener("hashchange", () => signIn().then(() => queries.invalidateQueries()));

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
