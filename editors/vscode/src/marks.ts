// A noted line's title, gutter icon and overview-ruler mark, and the tint of a range.

import {
  type DecorationOptions,
  DecorationRangeBehavior,
  Disposable,
  OverviewRulerLane,
  Range,
  type TextEditor,
  type TextEditorDecorationType,
  window,
  workspace,
} from "vscode";
import { coalesce } from "./coalesce";
import { canHaveNotes } from "./cursor";
import { colour, gutterIcon, troubleOf, TYPES } from "./looks";
import type { Label, NoteType, Trouble } from "./protocol";
import type { Server } from "./server";

// The editor moves marks along with the text, so asking the server can wait for a few keystrokes.
const BURST_MS = 80;

export function showMarks(server: Server): Disposable {
  const styles = new Map<string, TextEditorDecorationType>();
  const rangeStyle = window.createTextEditorDecorationType({
    isWholeLine: true,
    rangeBehavior: DecorationRangeBehavior.ClosedClosed,
    backgroundColor: colour("rangeBackground"),
    // A gutter icon on each line would keep a click from setting a breakpoint there.
    borderColor: colour("rangeBorder"),
    borderStyle: "solid",
    borderWidth: "0 0 0 2px",
  });

  function styleOf({ record }: Label): TextEditorDecorationType {
    const key = `${record.type} ${troubleOf(record)}`;
    const style = styles.get(key) ?? createStyle(record.type, troubleOf(record));
    styles.set(key, style);
    return style;
  }

  async function draw(editor: TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    const { labels } = server.isRunning ? await server.run("labels", { uri: uri.toString() }) : { labels: [] };
    if (editor.document.version !== version) return;
    const styled = labels.map((label) => ({ style: styleOf(label), label }));
    for (const style of styles.values()) {
      const decorations = styled.filter((one) => one.style === style).map(({ label }) => decoration(editor, label));
      editor.setDecorations(style, decorations);
    }
    editor.setDecorations(rangeStyle, isOn("showRanges") ? labels.flatMap((label) => rangeOf(editor, label)) : []);
  }

  async function drawAll(): Promise<void> {
    const editors = window.visibleTextEditors.filter(({ document }) => canHaveNotes(document));
    await Promise.all(editors.map((editor) => draw(editor).catch(server.logFailure)));
  }

  function clear(): void {
    for (const style of styles.values()) style.dispose();
    styles.clear();
  }

  const redraw = coalesce(BURST_MS, drawAll, server.logFailure);
  return Disposable.from(
    server.onDidChangeNotes(redraw),
    window.onDidChangeVisibleTextEditors(redraw),
    workspace.onDidSaveTextDocument(redraw),
    // The log is a document too.
    workspace.onDidChangeTextDocument(({ document }) => canHaveNotes(document) && redraw()),
    workspace.onDidChangeConfiguration((change) => {
      if (!change.affectsConfiguration("lore")) return;
      clear();
      redraw();
    }),
    new Disposable(clear),
    rangeStyle,
  );
}

function createStyle(type: NoteType, trouble: Trouble | undefined): TextEditorDecorationType {
  const gutter = (theme: "light" | "dark") =>
    isOn("showGutterIcons") ? { gutterIconPath: gutterIcon(type, trouble, theme), gutterIconSize: "contain" } : {};
  return window.createTextEditorDecorationType({
    isWholeLine: true,
    rangeBehavior: DecorationRangeBehavior.ClosedClosed,
    overviewRulerColor: colour(trouble ?? TYPES[type].colour),
    overviewRulerLane: trouble ? OverviewRulerLane.Full : OverviewRulerLane.Center,
    light: gutter("light"),
    dark: gutter("dark"),
  });
}

function decoration({ document }: TextEditor, { line, text, record }: Label): DecorationOptions {
  const { lineNumber, firstNonWhitespaceCharacterIndex: start } = document.lineAt(line - 1);
  const color = colour(troubleOf(record) ?? (record.scope === "team" ? "team" : "personal"));
  const after = { contentText: text, color, fontStyle: "italic", margin: "0 0 0 3ch" };
  return { range: new Range(lineNumber, start, lineNumber, start), renderOptions: isOn("showTitles") ? { after } : {} };
}

function rangeOf({ document }: TextEditor, { line, endLine }: Label): Range[] {
  if (!endLine || endLine <= line) return [];
  return [document.validateRange(new Range(line - 1, 0, endLine - 1, Number.MAX_SAFE_INTEGER))];
}

function isOn(setting: string): boolean {
  return workspace.getConfiguration("lore").get(setting) !== false;
}
