// Telling the user how a command went.

import { commands, type Disposable, window } from "vscode";

const CONFIRMATION_MS = 4000;
let shown: Disposable | undefined;

/** Registers `lore.NAME`, and shows why if it fails. */
export function register<Given extends unknown[]>(name: string, run: (...all: Given) => Promise<unknown>): Disposable {
  return commands.registerCommand(`lore.${name}`, (...all: Given) => run(...all).catch(showFailure));
}

export function showFailure(error: Error): undefined {
  void window.showErrorMessage(breakLinks(error.message));
}

export function confirm(message: string): void {
  shown?.dispose();
  shown = window.setStatusBarMessage(escapeIcons(message), CONFIRMATION_MS);
}

/** Breaks Markdown links, since the editor runs a `[label](command:…)` in a message. */
export function breakLinks(message: string): string {
  return message.replaceAll("](", "] (");
}

/** Escapes icon syntax: a quick pick would draw the `$(pwd)` in a note about a shell script as an icon. */
export function escapeIcons(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}
