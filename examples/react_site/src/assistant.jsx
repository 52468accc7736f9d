// The element as a component, with one page tool.

import { useEffect, useEffectEvent, useState } from "react";

export function Assistant({ onAdd, ...props }) {
  // The element announces a new registry whenever it rebuilds.
  const [registry, setRegistry] = useState(null);
  // The tool stays registered across renders, and still calls the newest handler.
  const add = useEffectEvent(onAdd);

  useEffect(() => {
    const registration = registry?.register({
      name: "frontend.add_to_list",
      title: "Add to the shopping list",
      description: "Add items, each with its amount, to the shopping list on the page.",
      inputSchema: {
        type: "object",
        properties: { items: { type: "array", items: { type: "string" } } },
        required: ["items"],
      },
      execute({ items }) {
        add(items);
        return "Added.";
      },
    });
    return () => registration?.dispose();
  }, [registry]);

  return (
    <patchbridge-agent
      {...props}
      onpatchbridge-agent-ready={(event) => setRegistry(event.detail.toolRegistry)}
    />
  );
}
