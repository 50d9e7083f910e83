// The lore-ls process: starting it, stopping it and running its commands.

import { homedir } from "node:os";
import { setTimeout } from "node:timers/promises";
import { type CancellationToken, commands, EventEmitter, Uri, window, workspace } from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { open, SCHEMES } from "./cursor";
import { explainMissing, explainOutdated, findExecutable } from "./executable";
import { type Commands, type Move, NOTE_MOVED, NOTES_CHANGED } from "./protocol";

// A wrong program may never answer, and must not hold up the restart that corrects it.
const START_LIMIT_MS = 30_000;
// A server without this command also lacks arguments that the sidebar depends on.
const NEEDED = "lore-ls.review";
const READING = ["lore-ls.open", "lore-ls.review", "lore-ls.next"];
// A client that pulls drops some results for a file whose tab is closing, and then keeps its old problems.
const PUSHED_DIAGNOSTICS: StaticFeature = {
  fillClientCapabilities: ({ textDocument }) => delete textDocument?.diagnostic,
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Server {
  readonly log = window.createOutputChannel("Lore", { log: true });
  private readonly stateChanged = new EventEmitter<void>();
  private readonly notesChanged = new EventEmitter<void>();
  private readonly noteMoved = new EventEmitter<Move>();
  readonly onDidMoveNote = this.noteMoved.event;
  readonly onDidChangeState = this.stateChanged.event;
  /** Fires when notes change, and when the server starts or stops. */
  readonly onDidChangeNotes = this.notesChanged.event;
  executable: string | undefined;
  private client: LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();

  get isRunning(): boolean {
    return this.client?.state === State.Running;
  }

  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.stop()).then(() => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch(this.logFailure);
  }

  /** Returns the running client, after any start that is under way. */
  async ready(): Promise<LanguageClient> {
    await this.starting;
    if (!this.client || !this.isRunning) throw new Error('lore-ls is not running. Run "Lore: Restart Server".');
    return this.client;
  }

  async run<Verb extends keyof Commands>(
    verb: Verb,
    argument: Commands[Verb][0],
    token?: CancellationToken,
  ): Promise<Commands[Verb][1]> {
    return this.execute(`lore-ls.${verb}`, argument, token);
  }

  /** Runs a command that the server itself has named. */
  async execute(command: string, argument: object, token?: CancellationToken): Promise<unknown> {
    await saveNoteTab(command, argument);
    return (await this.ready()).sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] }, token);
  }

  /** Logs a failure of background work, which would otherwise be shown again and again. */
  readonly logFailure = (error: unknown): undefined => {
    this.log.warn(String(error));
  };

  private async start(): Promise<void> {
    this.executable = await findExecutable();
    if (this.executable) {
      this.client = this.createClient(this.executable);
      // The client tells the user of a failed start itself.
      await Promise.race([this.client.start().catch(this.logFailure), setTimeout(START_LIMIT_MS)]);
      if (this.client?.initializeResult?.capabilities.executeCommandProvider?.commands.includes(NEEDED) === false) {
        await this.stop();
        void explainOutdated(this.executable);
      }
    } else {
      void explainMissing();
    }
    this.announce();
  }

  private createClient(command: string): LanguageClient {
    // Windows looks for programs, such as git, in the current folder first, so that must not be the workspace.
    const program = { command, args: ["serve"], options: { cwd: homedir() } };
    const client: LanguageClient = new LanguageClient("lore", "Lore", program, {
      documentSelector: SCHEMES.map((scheme) => ({ scheme })),
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({
        notifyNotesChanged: true,
        severity: workspace.getConfiguration("lore").get("severity"),
        // marks.ts draws the titles, and hover.ts the hover.
        inlayHints: false,
      }),
      middleware: {
        provideHover: () => undefined,
        executeCommand: async (name, given, next) => {
          await saveNoteTab(name, (given[0] ?? {}) as object);
          return next(name, given) as unknown;
        },
        window: {
          showDocument: async ({ uri, selection }) => {
            await open(Uri.parse(uri), { selection: client.protocol2CodeConverter.asRange(selection) });
            return { success: true };
          },
        },
        // The server's own command never asks for a reason, since scripts call it.
        provideCodeActions: async (document, range, context, token, next) => {
          const actions = await next(document, range, context, token);
          for (const { command } of actions ?? []) {
            if (typeof command === "object" && command.command === "lore-ls.verify") {
              command.command = "lore.verifyFromAction";
            }
          }
          return actions;
        },
      },
    });
    client.registerFeature(PUSHED_DIAGNOSTICS);
    client.onNotification(NOTES_CHANGED, () => this.notesChanged.fire());
    client.onNotification(NOTE_MOVED, (move: Move) => this.noteMoved.fire(move));
    client.onDidChangeState(({ newState }) => newState === State.Starting || this.announce());
    return client;
  }

  private announce(): void {
    void commands.executeCommand("setContext", "lore.server", this.isRunning ? "running" : "stopped");
    this.stateChanged.fire();
    this.notesChanged.fire();
  }
}

/** Saves a note's tab before a command rewrites the note. The editor would refuse to save it over a newer file. */
async function saveNoteTab(command: string, argument: object): Promise<void> {
  if (!("note" in argument) || "onlyDraft" in argument || READING.includes(command)) return;
  const file = Uri.parse(String(argument.note)).toString();
  await workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.toString() === file)?.save();
}
