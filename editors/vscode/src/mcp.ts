// Offers `lore-ls mcp` to the editor's own agent, once for each workspace folder.

import * as vscode from "vscode";
import type { Server } from "./server";

/** This API is in VS Code since 1.101, which is newer than the oldest editor that we run in. */
interface McpApi {
  McpStdioServerDefinition?: new (label: string, command: string, args: string[]) => object;
  lm?: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: { onDidChangeMcpServerDefinitions: vscode.Event<void>; provideMcpServerDefinitions(): object[] },
    ): vscode.Disposable;
  };
}

export function offerMcpServers(server: Server): vscode.Disposable {
  const { lm, McpStdioServerDefinition: Definition } = vscode as McpApi;
  if (!lm?.registerMcpServerDefinitionProvider || !Definition) return vscode.Disposable.from();
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    server.onDidChangeState(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    lm.registerMcpServerDefinitionProvider("lore.mcp", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions() {
        const { executable } = server;
        const folders = vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === "file") ?? [];
        if (!executable) return [];
        // VS Code disables all but one server of a label, and `lore-ls setup` registers one as "lore-ls".
        return folders.map(({ name, uri }) => new Definition(`lore-ls (${name})`, executable, ["mcp", uri.fsPath]));
      },
    }),
  );
}
