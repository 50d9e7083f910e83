// The walk through the notes that need attention: the code in the editor, its diff in the panel, the choices on top.

import { commands, Disposable, type OutputChannel, TextEditorRevealType, Uri, window } from "vscode";
import { openAt } from "./cursor";
import { confirm, escapeIcons, register, showFailure } from "./messages";
import { askForCode } from "./placing";
import { askForReason } from "./prompts";
import type { Choice, Step } from "./protocol";
import type { Server } from "./server";

const CODICONS: Record<Choice["verb"], string> = {
  verify: "check",
  resolve: "pass",
  reattach: "pin",
  open: "go-to-file",
  skip: "debug-step-over",
};

export function registerReview(server: Server): Disposable {
  let panel: OutputChannel | undefined;

  /** Offers the step until it is dealt with or skipped. Returns whether the walk goes on. */
  async function visit(listed: Step, progress: string): Promise<boolean> {
    for (;;) {
      // The code may have been edited since the walk began, and a reattached note may still need verifying.
      const { record } = listed;
      const step = record ? (await server.run("review", { note: record.noteUri, uri: record.root })).steps[0] : listed;
      if (!step) return true;
      panel ??= window.createOutputChannel("Lore Review", "diff");
      panel.replace(describe(step));
      panel.show(true);
      // `show` cannot be awaited, and the line must be centred in the room that the panel leaves.
      await commands.executeCommand("workbench.panel.output.focus");
      await openAt(Uri.parse(step.uri), step.line);
      window.activeTextEditor?.revealRange(window.activeTextEditor.selection, TextEditorRevealType.InCenter);
      const choice = await choose(step, progress);
      if (!choice) return false;
      if (!choice.command) return true;
      await carryOut(server, step, choice.command, choice).catch(showFailure);
      if (choice.verb === "open") return false;
    }
  }

  async function walk(): Promise<void> {
    const { steps, total } = await server.run("review", {});
    for (const [index, step] of steps.entries()) {
      if (!(await visit(step, `${index + 1} of ${total}`))) return;
    }
    panel?.hide();
    const left = total && (await server.run("review", { limit: 1 })).total;
    confirm(left ? `End of the review: ${left} still to check` : "No note needs attention");
  }

  return Disposable.from(register("review", walk), new Disposable(() => panel?.dispose()));
}

/** The panel scrolls to its end, so the diff is last. The words are comments, or a list would be coloured as a diff. */
function describe({ title, message, record, diff }: Step): string {
  const words = [title, record?.body.trim(), message].filter(Boolean).join("\n\n");
  return [words.replace(/^(?=.)/gm, "# "), ...diff].join("\n");
}

async function choose(step: Step, progress: string): Promise<Choice | undefined> {
  const items = step.choices.map((choice) => ({
    choice,
    label: `$(${CODICONS[choice.verb]}) ${escapeIcons(choice.title)}`,
  }));
  const options = { title: `${progress}: ${step.title}`, placeHolder: step.message, ignoreFocusOut: true };
  return (await window.showQuickPick(items, options))?.choice;
}

async function carryOut(server: Server, step: Step, command: string, choice: Choice): Promise<void> {
  let more: object | undefined = {};
  if (choice.needsPlace) more = await askForCode(step.title);
  if (choice.verb === "verify") {
    const reason = await askForReason();
    more = reason === undefined ? undefined : { reason };
  }
  if (more) await server.execute(command, { ...choice.arguments, ...more });
}
