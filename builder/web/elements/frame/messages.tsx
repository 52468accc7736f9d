// The scrolling area, which follows the newest message while the visitor is at the bottom.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Icon } from "../../common/icon";
import type { Props } from "../chat/chat";
import { focusComposer } from "../chat/keyboard";
import { Island } from "./island";

const AT_BOTTOM_PX = 8;

function useFollowing(restart: unknown) {
  const scroller = useRef<HTMLDivElement>(null);
  const position = useMemo(() => ({ following: true, top: 0 }), [restart]);
  const measure = () => {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    if (scrollHeight - scrollTop - clientHeight < AT_BOTTOM_PX) position.following = true;
    else if (scrollTop < position.top) position.following = false;
    position.top = scrollTop;
  };
  const follow = () => {
    measure();
    if (position.following) scroller.current?.scrollTo(0, scroller.current.scrollHeight);
    measure();
  };
  // Sizes, not renders: this reads the layout only after the browser has made it anyway.
  useLayoutEffect(() => {
    const resizes = new ResizeObserver(follow);
    resizes.observe(scroller.current as Element);
    resizes.observe(scroller.current?.firstElementChild as Element);
    return () => resizes.disconnect();
  }, [position]);
  return { ref: scroller, onScroll: measure };
}

export function Messages({ suggestions, ...props }: Props & { suggestions: string[] }) {
  const { chat, texts } = props;
  const { messages } = chat.controller.getState();
  const following = useFollowing(
    chat.queued ?? messages.findLast(({ role }) => role === "user")?.id,
  );
  const waiting = chat.queued !== null;
  const empty = !(messages.length || waiting);
  const prompts = (empty || !chat.busy ? chat.script : null) ?? (empty ? suggestions : []);
  const ask = (event: Event, prompt: string) => {
    focusComposer(event);
    void chat.send(prompt);
  };
  return (
    <section part="messages" aria-label={texts.messages} tabindex={0} {...following}>
      <div class={empty ? "thread empty" : "thread"}>
        {empty && (
          <p class="welcome" part="welcome">
            <Icon name="chat" />
            {texts.welcome}
          </p>
        )}
        <Island name="Transcript" {...props} />
        {chat.queued && (
          <div class="literal" part="message user-message" dir="auto">
            {chat.queued}
          </div>
        )}
        {prompts.length > 0 && (
          <div part="suggestions">
            {prompts.map((prompt) => (
              <button key={prompt} type="button" dir="auto" onClick={(e) => ask(e, prompt)}>
                {prompt}
              </button>
            ))}
          </div>
        )}
      </div>
    </section>
  );
}
