// Lets the user go and select code in the middle of a command.

import { commands, Disposable, ProgressLocation, window } from "vscode";
import { cursor, isInNoteTab } from "./cursor";
import { breakLinks, register } from "./messages";
import type { Cursor } from "./protocol";

let answer: ((chosen?: Cursor) => void) | undefined;

export function registerPlacing(): Disposable {
  return Disposable.from(
    // eslint-disable-next-line @typescript-eslint/require-await -- `register` shows what a promise is rejected with
    register("placeHere", async () => {
      if (isInNoteTab()) throw new Error("The cursor is in a note. Put it on the code that the note is about.");
      answer?.(cursor());
    }),
    commands.registerCommand("lore.cancelPlacing", () => answer?.()),
  );
}

/** Waits until the user presses Enter on some code. Returns nothing if they cancel. */
export async function askForCode(noteTitle: string): Promise<Cursor | undefined> {
  answer?.();
  const link = "[click here](command:lore.placeHere)";
  const title = `Select the code for “${breakLinks(noteTitle)}”, then press Enter or ${link}.`;
  await commands.executeCommand("setContext", "lore.placing", true);
  return window.withProgress(
    { location: ProgressLocation.Notification, title, cancellable: true },
    (_, token) =>
      new Promise((resolve) => {
        answer = (chosen) => {
          answer = undefined;
          void commands.executeCommand("setContext", "lore.placing", false);
          resolve(chosen);
        };
        token.onCancellationRequested(() => answer?.());
      }),
  );
}
