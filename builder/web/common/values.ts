// Immutable values, and a holder that tells subscribers when its value is replaced.

/** Stops at what is already frozen, so freezing a new snapshot costs only its new parts. */
export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null && !Object.isFrozen(value)) {
    for (const member of Object.values(Object.freeze(value))) deepFreeze(member);
  }
  return value;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function messageOf(cause: unknown): string {
  if (!isObject(cause)) return String(cause);
  // Not every object can be turned into a string, and one that is has little to say.
  return typeof cause.message === "string"
    ? cause.message
    : "An object with no message was thrown.";
}

/** A host's listener whose failure is reported, and disturbs nothing else. */
export function contained<T>(listener: (value: T) => void): (value: T) => void {
  return (value) => {
    try {
      listener(value);
    } catch (cause) {
      console.error("pywidget: a subscriber failed.", cause);
    }
  };
}

export class Observable<T> {
  readonly #listeners = new Set<(value: T) => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  subscribe(listener: (value: T) => void): () => void {
    const guarded = contained(listener);
    this.#listeners.add(guarded);
    guarded(this.#value);
    return () => void this.#listeners.delete(guarded);
  }

  publish(value: T): void {
    this.#value = value;
    for (const listener of [...this.#listeners]) {
      if (this.#listeners.has(listener)) listener(this.#value);
    }
  }

  dropListeners(): void {
    this.#listeners.clear();
  }
}

/** Like adding a listener, but also for a signal that has already fired. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (signal?.aborted) listener();
  else signal?.addEventListener("abort", listener, { once: true });
  return () => signal?.removeEventListener("abort", listener);
}
