import { Component, type ReactNode } from "react";
import { Button } from "./buttons.tsx";
import { ErrorNotice } from "./notice.tsx";
import { Screen } from "./screen.tsx";

/** Keeps the rest of the window alive when a screen cannot be drawn. */
export class CrashGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Screen title="This screen failed" actions={<Button onClick={() => location.reload()}>Reload</Button>}>
        <div className="page">
          <ErrorNotice error={this.state.error} />
        </div>
      </Screen>
    );
  }
}
