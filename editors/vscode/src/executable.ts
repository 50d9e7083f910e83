// Finds lore-ls, or says how to install it.

import { homedir } from "node:os";
import path from "node:path";
import { commands, env, window, workspace } from "vscode";
import which from "which";

/** Returns the absolute path of lore-ls. It is never looked up relative to a workspace, which could bring its own. */
export async function findExecutable(): Promise<string | undefined> {
  // pipx and uv install into ~/.local/bin, which an editor started from the desktop may not have on its PATH.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(homedir(), ".local", "bin")];
  const name = configuredPath().replace(/^~(?=[/\\])/, homedir) || "lore-ls";
  const found = await which(name, { path: folders.join(path.delimiter), all: true, nothrow: true });
  return found?.find((file) => path.isAbsolute(file));
}

export async function explainMissing(): Promise<void> {
  const cause = configuredPath()
    ? "The setting lore.path is not the full path of an executable."
    : "lore-ls was not found on PATH.";
  const fix = 'To install lore-ls, run "pipx install ." or "uv tool install ." in a clone of its repository.';
  await offerRepair(`${cause} ${fix}`);
}

export async function explainOutdated(executable: string): Promise<void> {
  const fix = 'Run "pipx install --force ." or "uv tool install --reinstall ." in its clone.';
  await offerRepair(`${executable} is older than this extension. ${fix}`);
}

export async function openPathSetting(): Promise<void> {
  // A remote window's user settings leave out those of a machine.
  const command = env.remoteName ? "workbench.action.openRemoteSettings" : "workbench.action.openGlobalSettings";
  await commands.executeCommand(command, { query: "@id:lore.path" });
}

async function offerRepair(message: string): Promise<void> {
  const choice = await window.showWarningMessage(message, "Try Again", "Set Path");
  if (choice === "Try Again") await commands.executeCommand("lore.restart");
  if (choice === "Set Path") await openPathSetting();
}

function configuredPath(): string {
  const value = workspace.getConfiguration("lore").get("path");
  return typeof value === "string" ? value.trim() : "";
}
