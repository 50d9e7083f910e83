// The hover. A note's text and our links are separate Markdown strings, and only the links are trusted.

import { type Disposable, Hover, languages, MarkdownString, type Position, type Uri } from "vscode";
import { SCHEMES } from "./cursor";
import { type Action, OFFERS } from "./offers";
import type { Note, NoteName } from "./protocol";
import type { Server } from "./server";

type Link = [action: Action, text: string, tooltip: string];

// The server asks before it verifies a note whose line is gone.
const LINE_GONE: Link = ["verify", "$(pin) Reattach or Keep…", "Choose a likely line, or keep the whole symbol"];
const LINKS: Link[] = [
  ["openNote", "$(go-to-file) Open", "Open the note in a tab"],
  ["verify", "$(check) Verify", "Confirm that the note holds for the code as it is now"],
  ["accept", "$(thumbsup) Accept", "Record that you have read this claim and it holds"],
  ["reject", "$(thumbsdown) Reject", "Forget this claim, so that it is not learned again"],
  ["resolve", "$(pass) Resolve", "Keep the note, but stop marking this line"],
  ["reopen", "$(issue-reopened) Reopen", "Mark this line again"],
];

export function showHovers(server: Server): Disposable {
  return languages.registerHoverProvider(
    SCHEMES.map((scheme) => ({ scheme })),
    {
      async provideHover({ uri }, position, token) {
        if (!server.isRunning) return undefined;
        const at = { uri: uri.toString(), line: position.line + 1, column: position.character + 1 };
        const { parts } = await server.run("hover", at, token);
        const problems = brokenRulesAt(uri, position);
        const contents = parts.flatMap(({ markdown, record }) => [
          new MarkdownString(withoutRepeats(markdown, problems)),
          ...(record ? [links(record)] : []),
        ]);
        return contents.length ? new Hover(contents) : undefined;
      },
    },
  );
}

export function parseLinkArgument(argument: string): NoteName {
  return JSON.parse(Buffer.from(argument, "base64url").toString()) as NoteName;
}

/** The messages that the editor itself puts in the hover, above ours. */
function brokenRulesAt(uri: Uri, position: Position): string[] {
  return languages
    .getDiagnostics(uri)
    .filter(({ source, range }) => source === "lore" && range.contains(position))
    .flatMap(({ code, message }) => (typeof code === "object" && code.value === "broken" ? [message] : []));
}

/** Drops the reason, which follows the title, and each warning, if a message has all of it. Code blocks stay whole. */
function withoutRepeats(markdown: string, messages: string[]): string {
  const isRepeated = (paragraph: string, index: number) => {
    const text = paragraph.replace(/^⚠ /, "").replace(/\s+/g, " ").trim();
    const mayGo = (index === 1 || paragraph.startsWith("⚠ ")) && !text.includes("```");
    return mayGo && messages.some((message) => message.includes(text));
  };
  return markdown
    .split("\n\n")
    .filter((paragraph, index) => !isRepeated(paragraph, index))
    .join("\n\n");
}

function links(note: Note): MarkdownString {
  // The editor percent-decodes a link's arguments twice, which would corrupt the URIs in them.
  const name = Buffer.from(JSON.stringify({ noteUri: note.noteUri, root: note.root })).toString("base64url");
  const row = LINKS.filter(([action]) => OFFERS[action](note))
    .map((link) => (link[0] === "verify" && note.placement === "symbol" ? LINE_GONE : link))
    .map(([action, text, tooltip]) => `[${text}](command:lore.${action}?%22${name}%22 "${tooltip}")`);
  const markdown = new MarkdownString(row.join(" &emsp;"), true);
  markdown.isTrusted = { enabledCommands: LINKS.map(([action]) => `lore.${action}`) };
  return markdown;
}
