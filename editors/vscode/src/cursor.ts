import { type TextDocument, window } from "vscode";

export interface Cursor {
  document: TextDocument;
  /** From 1. */
  line: number;
  /** The last line, if several are selected. */
  endLine?: number;
}

/** The cursor's line, or the lines of which some text is selected. */
export function cursor(): Cursor {
  const editor = window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") throw new Error("Put the cursor on a line of a saved file first.");
  const { document, selection } = editor;
  const filled = document
    .getText(selection)
    .split("\n")
    .flatMap((text, index) => (text.trim() ? [selection.start.line + index + 1] : []));
  return { document, line: filled[0] ?? selection.start.line + 1, endLine: filled.slice(1).at(-1) };
}
