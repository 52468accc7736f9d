// The list of tools, with its filter.

import { useState } from "preact/hooks";
import type { ToolDefinition, ToolInspectionSnapshot } from "../../api/types";
import { needsApproval } from "../../common/approval";
import { PRIVATE_KEYS } from "../../common/element";
import type { Texts } from "./texts";

interface Props {
  snapshot: ToolInspectionSnapshot | null;
  error: string | null;
  texts: Texts;
}

const sourceOf = (tool: ToolDefinition, texts: Texts) => texts.sources[tool.source] ?? tool.source;

function Tool({ tool, texts }: { tool: ToolDefinition; texts: Texts }) {
  return (
    <li part="tool" data-source={tool.source}>
      <div class="heading">
        <h3>{tool.title || tool.name}</h3>
        <span part="source" class="badge">
          {sourceOf(tool, texts)}
        </span>
      </div>
      <code part="name">{tool.name}</code>
      <p>{tool.description}</p>
      <details part="schema">
        <summary>
          {texts.schema}
          {needsApproval(tool) && <span class="asks"> · {texts.asks}</span>}
        </summary>
        <pre>{JSON.stringify(tool.inputSchema, null, 2)}</pre>
      </details>
    </li>
  );
}

export function Inspector({ snapshot, error, texts }: Props) {
  const [filter, setFilter] = useState("");
  const all = snapshot?.tools ?? [];
  const words = filter.toLowerCase().split(/\s+/);
  const shown = all.filter((tool) => {
    const text = [tool.name, tool.title, tool.description, sourceOf(tool, texts)].join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  });
  return (
    <section part="panel" aria-label={texts.title} aria-live="polite">
      <div part="header">
        <h2>{texts.title}</h2>
        <span part="meta">
          {snapshot && `${texts.meta(all.length, snapshot.revision)} · ${texts[snapshot.scope]}`}
        </span>
      </div>
      <input
        part="filter"
        type="search"
        aria-label={texts.filter}
        placeholder={texts.filter}
        hidden={!snapshot}
        value={filter}
        onInput={(event) => setFilter(event.currentTarget.value)}
        {...PRIVATE_KEYS}
      />
      <p part="error" role="alert" hidden={error === null}>
        {texts.failed} {error}
      </p>
      <p part="empty" hidden={shown.length > 0}>
        {!snapshot ? texts.unbound : all.length ? texts.noMatch : texts.empty}
      </p>
      <ul part="list">
        {shown.map((tool) => (
          <Tool key={tool.name} tool={tool} texts={texts} />
        ))}
      </ul>
    </section>
  );
}
