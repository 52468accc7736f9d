// Hears what a page says through `alert`, `confirm` and `prompt`. The visitor still answers them.

export interface Dialog {
  kind: "alert" | "confirm" | "prompt";
  message: string;
  accepted: boolean;
  answer: string;
}

const heard: Dialog[] = [];

/** Those that have closed since the last call. */
export const takeDialogs = () => heard.splice(0);

/** `onClosed` is told for how long the dialog blocked the page. */
export function watchDialogs(
  view: Window,
  onClosed: (ms: number) => void,
  signal: AbortSignal,
): void {
  for (const kind of ["alert", "confirm", "prompt"] as const) {
    const plain = view[kind];
    const watched = (...given: unknown[]) => {
      const opened = performance.now();
      const answer: unknown = Reflect.apply(plain, view, given);
      if (signal.aborted) return answer;
      heard.push({
        kind,
        message: String(given[0] ?? ""),
        accepted: answer !== false && answer !== null,
        answer: typeof answer === "string" ? answer : "",
      });
      onClosed(performance.now() - opened);
      return answer;
    };
    Object.assign(view, { [kind]: watched });
    signal.addEventListener("abort", () => {
      if (view[kind] === watched) Object.assign(view, { [kind]: plain });
    });
  }
}
