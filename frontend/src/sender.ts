const PAUSE = 200;
const RETRY = 2000;

/** Sends soon after a change, and again until it works. One send at a time, so none overtakes. */
export class Sender {
  private sending = Promise.resolve();
  private timer: ReturnType<typeof setTimeout> | null = null;

  constructor(private readonly send: () => Promise<void>) {}

  soon(delay = PAUSE): void {
    this.timer ??= setTimeout(() => {
      this.timer = null;
      this.flush().catch(() => {});
    }, delay);
  }

  /** Rejects if something stays unsent; that is tried again later. */
  flush(): Promise<void> {
    this.sending = this.sending.catch(() => {}).then(this.send);
    this.sending.catch(() => this.soon(RETRY));
    return this.sending;
  }
}
