// Stepping from note to note, and between the places of one.

import { Disposable, Uri } from "vscode";
import { cursor, openAt } from "./cursor";
import { confirm, register } from "./messages";
import type { Within } from "./protocol";
import type { Server } from "./server";

const WORDS: Record<Within, { command: string; stop: string; none: string }> = {
  file: { command: "InFile", stop: "Note", none: "No notes in this file" },
  project: { command: "InProject", stop: "Note", none: "No notes on this project's files" },
  note: { command: "Place", stop: "Place", none: "No other place to go to" },
};

export function registerNavigation(server: Server): Disposable {
  async function step(within: Within, backwards: boolean): Promise<void> {
    const { target } = await server.run("next", { ...cursor(), within, backwards, show: false });
    if (!target) return confirm(WORDS[within].none);
    await openAt(Uri.parse(target.uri), target.line);
    confirm(`${WORDS[within].stop} ${target.number} of ${target.total}: ${target.record?.title ?? ""}`);
  }

  // A step starts where the one before it ends, however fast the key is pressed.
  let last: Promise<unknown> = Promise.resolve();
  const queue = (within: Within, backwards: boolean) => () => {
    const run = () => step(within, backwards);
    return (last = last.then(run, run));
  };
  return Disposable.from(
    ...(Object.keys(WORDS) as Within[]).flatMap((within) => [
      register(`next${WORDS[within].command}`, queue(within, false)),
      register(`previous${WORDS[within].command}`, queue(within, true)),
    ]),
  );
}
