import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { offer, postForm } from "./kit.js";

export function offerComponents(components) {
  const scene = (Component) => (element) => {
    const root = createRoot(element);
    flushSync(() => root.render(<Component />));
    return () => root.unmount();
  };
  offer(Object.fromEntries(Object.entries(components).map(([name, it]) => [name, scene(it)])));
}

export const Form = ({ children }) => (
  <form onSubmit={postForm} style={{ display: "grid", gap: 16, width: 360 }}>
    {children}
    <button type="submit">Save</button>
  </form>
);
