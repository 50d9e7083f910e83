// The notes of every open project that the sidebar asks for, fetched again whenever the server says that they changed.

import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Disposable, EventEmitter } from "vscode";
import { coalesce } from "./coalesce";
import type { Listing, Note, Query } from "./protocol";
import type { Server } from "./server";

// Several projects often change at once.
const BURST_MS = 50;
// An edit that moves a note changes the listing, and a large one takes the server a while. So a fetch waits this many
// times as long as the last one took, which leaves the server mostly free for the open files.
const REST_FACTOR = 4;
// A fetch can also be slow because it waited for indexing, which is no reason to rest.
const MAX_REST_MS_PER_NOTE = 0.5;
const NOTHING: Listing = { records: [], invalid: [], attention: 0, total: 0 };

/** A listing, and the query that it answers. */
export type Answer = Listing & { query: Query; isLoaded: boolean };

export class LiveListing implements Disposable {
  query: Query = { groupBy: "state" };
  current: Answer = { ...NOTHING, query: this.query, isLoaded: false };
  private readonly changed = new EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscription: Disposable;
  private readonly fetchSoon: () => void;
  private restUntil = 0;

  constructor(private readonly server: Server) {
    this.fetchSoon = coalesce(BURST_MS, () => this.fetch(), server.logFailure);
    this.subscription = server.onDidChangeNotes(this.fetchSoon);
  }

  /** Changes a part of the query. */
  ask(change: Partial<Query>): void {
    this.query = { ...this.query, ...change };
    this.restUntil = 0;
    this.fetchSoon();
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async fetch(): Promise<void> {
    await setTimeout(Math.max(0, this.restUntil - performance.now()));
    const [query, isLoaded, begun] = [this.query, this.server.isRunning, performance.now()];
    const listing = isLoaded ? await this.server.run("list", query) : NOTHING;
    if (query !== this.query) return;
    const ended = performance.now();
    this.restUntil = ended + Math.min(REST_FACTOR * (ended - begun), listing.total * MAX_REST_MS_PER_NOTE);
    const answer = { ...listing, query, isLoaded };
    // While the view is drawn again, a click on a row does not find it.
    if (query === this.current.query && isDeepStrictEqual(answer, this.current)) return;
    this.current = answer;
    this.changed.fire();
  }
}

export async function fetchNotes(server: Server): Promise<Note[]> {
  return distinct((await server.run("list", {})).records);
}

/** Drops duplicates, since every project lists the user's own notes. */
export function distinct<Item extends { noteUri: string; root: string; scope: string }>(items: Item[]): Item[] {
  const key = (item: Item) => (item.scope === "user" ? item.noteUri : `${item.root} ${item.noteUri}`);
  return [...new Map(items.map((item) => [key(item), item])).values()];
}
