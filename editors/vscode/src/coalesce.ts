/** Returns a function that runs `work` after a delay. Calls share runs, and a run always starts after the last call. */
export function coalesce(delayMs: number, work: () => Promise<void>, onError: (error: unknown) => void): () => void {
  let isDue = false;
  let isBusy = false;

  async function drain(): Promise<void> {
    isBusy = true;
    while (isDue) {
      await new Promise((resolve) => setTimeout(resolve, delayMs));
      isDue = false;
      await work().catch(onError);
    }
    isBusy = false;
  }

  return () => {
    isDue = true;
    if (!isBusy) void drain();
  };
}
