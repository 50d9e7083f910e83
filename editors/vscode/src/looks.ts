// How a note looks, wherever it is shown: its icon, its colour and the words for its place.

import { ThemeColor, ThemeIcon, Uri } from "vscode";
import { contributes } from "../package.json";
import { spell } from "./places";
import type { Note, NoteType, Trouble } from "./protocol";

interface Look {
  name: string;
  purpose: string;
  codicon: string;
  colour: string;
  /** An SVG path in a box of 16, because the gutter takes no codicons. */
  outline: string;
}

export const TYPES: Record<NoteType, Look> = {
  note: {
    name: "Note",
    purpose: "Something worth knowing",
    codicon: "comment",
    colour: "note",
    outline: "M2 3h12v8H8l-3 3v-3H2z",
  },
  "ai-instruction": {
    name: "AI instruction",
    purpose: "A rule for coding agents",
    codicon: "sparkle",
    colour: "instruction",
    outline: "M8 1.5l1.8 4.7L14.5 8 9.8 9.8 8 14.5 6.2 9.8 1.5 8l4.7-1.8z",
  },
  warning: {
    name: "Warning",
    purpose: "What breaks if this is changed",
    codicon: "warning",
    colour: "warning",
    outline: "M8 2l6.5 12h-13zM8 6.5v3M8 11.7v.1",
  },
  todo: {
    name: "To-do",
    purpose: "Work that is left",
    codicon: "checklist",
    colour: "todo",
    outline: "M2.5 2.5h11v11h-11zM5.2 8.2l2 2 3.6-4.2",
  },
  doc: {
    name: "Documentation",
    purpose: "How this works",
    codicon: "book",
    colour: "doc",
    outline: "M8 4.5L6 3H1.5v9H6l2 1.5 2-1.5h4.5V3H10zv9",
  },
};

export function troubleOf(note: Note): Trouble | undefined {
  return note.broken?.length ? "broken" : (note.alarm ?? undefined);
}

/** Why a claim waits for a person, if it does. */
function reviewOf({ status, claim, standing }: Note): "in conflict" | "unreviewed" | undefined {
  if (status === "resolved" || !claim) return undefined;
  if (standing?.rivals.length) return "in conflict";
  return claim.accepted ? undefined : "unreviewed";
}

/** One of the colours that package.json contributes. */
export function colour(name: string): ThemeColor {
  return new ThemeColor(`lore.${name}`);
}

export function icon(note: Note): ThemeIcon {
  if (note.status === "resolved") return new ThemeIcon("pass");
  return new ThemeIcon(note.claim ? "quote" : TYPES[note.type].codicon, colour(troubleOf(note) ?? TYPES[note.type].colour));
}

/** Draws the icon. Its outline tells the type. Trouble adds a dot, so that it does not rest on colour alone. */
export function gutterIcon(type: NoteType, trouble: Trouble | undefined, theme: "light" | "dark"): Uri {
  const id = `lore.${trouble ?? TYPES[type].colour}`;
  const ink = contributes.colors.find((one) => one.id === id)?.defaults[theme];
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="-2 -2 20 20" stroke="${ink}" fill="none" stroke-width="1.4" ` +
    `stroke-linejoin="round" stroke-linecap="round"><path d="${TYPES[type].outline}"/>` +
    `${trouble ? `<circle cx="14.5" cy="1.5" r="2.2" fill="${ink}"/>` : ""}</svg>`;
  return Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`);
}

/** Formats a note's state and places, as in `changed · src/pay.py:12-14, src/bank.py:3`. */
export function summary(note: Note, spellPlace = spell): string {
  const state = note.status === "resolved" ? "resolved" : (troubleOf(note) ?? reviewOf(note));
  return [state, note.places.map(spellPlace).filter(Boolean).join(", ")].filter(Boolean).join(" · ");
}
