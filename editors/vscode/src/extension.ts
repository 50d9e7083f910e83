import { type ExtensionContext, workspace } from "vscode";
import { registerActions } from "./actions";
import { showHovers } from "./hover";
import { LiveListing } from "./listing";
import { showMarks } from "./marks";
import { offerMcpServers } from "./mcp";
import { registerNavigation } from "./navigation";
import { announceNestedProjects } from "./nested";
import { registerPlacing } from "./placing";
import { registerReview } from "./review";
import { Server } from "./server";
import { showSidebar } from "./sidebar";
import { showStatus } from "./status";
import { watchNoteTabs } from "./tabs";

const server = new Server();

export function activate(context: ExtensionContext): void {
  const listing = new LiveListing(server);
  context.subscriptions.push(
    listing,
    registerActions(server),
    registerNavigation(server),
    registerReview(server),
    registerPlacing(),
    watchNoteTabs(server),
    showMarks(server),
    showHovers(server),
    showSidebar(server, listing, context.workspaceState),
    showStatus(listing),
    announceNestedProjects(server),
    offerMcpServers(server),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("lore.path") && server.restart()),
  );
  void server.restart();
}

export function deactivate(): Promise<void> {
  return server.stop();
}
