// Carries Python's news between the tabs of one storage scope.

/** Gives the function that sends. A message would evict a page from the back/forward cache, so
 * there the channel is closed, and the page catches up when it returns. */
export function joinTabs(
  scope: string,
  signal: AbortSignal,
  hear: (news: string) => void,
  catchUp: () => void,
): (news: string) => void {
  let channel: BroadcastChannel | undefined;
  const open = () => {
    channel = new BroadcastChannel(`pywidget:${scope}`);
    channel.onmessage = ({ data }) => hear(data);
  };
  const close = () => {
    channel?.close();
    channel = undefined;
  };
  const reopen = () => {
    if (channel) return;
    open();
    catchUp();
  };
  open();
  addEventListener("pagehide", close, { signal });
  addEventListener("pageshow", reopen, { signal });
  signal.addEventListener("abort", close);
  return (news) => channel?.postMessage(news);
}
