// A tool's table, a page at a time. Python sorts it, and sends only the rows that are in view.

import type { ComponentChild } from "preact";
import { useRef, useState } from "preact/hooks";
import { Glyph } from "../../common/icon";
import { fill } from "../../common/language";
import type { ViewNode } from "../../generated/internal";
import type { Props } from "../chat/chat";
import { PATHS as COMMON_PATHS } from "./buttons";

interface Place {
  page: number;
  column: number | null;
  descending: boolean;
}

interface TableProps extends Props {
  blob: string;
  columns: [name: string, isNumber: boolean][];
  total: number;
  size: number;
  mount(node: ViewNode): ComponentChild;
  /** The rows of the first page. */
  children: ComponentChild[];
}

const PATHS = {
  ...COMMON_PATHS,
  first: "M17 6l-6 6 6 6M7 6v12",
  last: "M7 6l6 6-6 6M17 6v12",
  up: "M12 19V5M6 11l6-6 6 6",
};
const START: Place = { page: 0, column: null, descending: false };
const grouped = (count: number) => count.toLocaleString("en");

/** Up, down, and then as the tool gave it. */
function afterPress({ column, descending }: Place, pressed: number): Place {
  if (column !== pressed) return { ...START, column: pressed };
  return descending ? START : { ...START, column, descending: true };
}

export function Table({ chat, texts, blob, columns, total, size, mount, children }: TableProps) {
  const [shown, setShown] = useState<{ place: Place; rows?: readonly ViewNode[] }>({
    place: START,
  });
  const [awaited, setAwaited] = useState<Place>();
  const newest = useRef<Place>(null);
  const scroller = useRef<HTMLDivElement>(null);
  // A second press goes on from the first, even if its rows are not here yet.
  const place = awaited ?? shown.place;
  const pages = Math.ceil(total / size);
  const go = async (to: Place) => {
    newest.current = to;
    setAwaited(to);
    try {
      const rows = await chat.controller.intents.readRows(blob, to.page, to.column, to.descending);
      if (newest.current !== to) return;
      setShown({ place: to, rows });
      scroller.current?.scrollTo({ top: 0 });
    } finally {
      if (newest.current === to) setAwaited(undefined);
    }
  };
  const turnTo = (page: number) =>
    chat.attempt(go({ ...place, page: Math.max(0, Math.min(pages - 1, page)) }));
  // Not `disabled`, which would drop the focus on reaching the last page.
  const turner = (icon: keyof typeof PATHS, label: string, page: number) => {
    const useless = page === place.page || page < 0 || page >= pages;
    return (
      <button
        type="button"
        class="icon"
        title={label}
        aria-label={label}
        aria-disabled={useless}
        onClick={() => useless || turnTo(page)}
      >
        <Glyph path={PATHS[icon]} />
      </button>
    );
  };
  const order = place.descending ? "descending" : "ascending";
  const first = shown.place.page * size;
  const range = { first: grouped(first + 1), last: grouped(Math.min(total, first + size)) };
  return (
    <>
      <div class="table sortable" tabindex={0} ref={scroller}>
        <table aria-busy={Boolean(awaited)}>
          <thead>
            <tr>
              {columns.map(([name, isNumber], at) => (
                <th
                  key={at}
                  scope="col"
                  class={isNumber ? "right" : undefined}
                  aria-sort={place.column === at ? order : undefined}
                >
                  <button type="button" onClick={() => chat.attempt(go(afterPress(place, at)))}>
                    <bdi>{name || at + 1}</bdi>
                    <Glyph path={PATHS.up} />
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>{shown.rows?.map(mount) ?? children}</tbody>
        </table>
      </div>
      {pages > 1 && (
        <div class="pager">
          <span class="caption" role="status">
            {fill(texts.rowRange, { ...range, total: grouped(total) })}
          </span>
          {pages > 2 && turner("first", texts.firstPage, 0)}
          {turner("previous", texts.previousPage, place.page - 1)}
          {pages > 2 && (
            <input
              class="field"
              type="number"
              min={1}
              max={pages}
              aria-label={texts.page}
              value={place.page + 1}
              onChange={({ currentTarget }) => turnTo(Math.trunc(Number(currentTarget.value)) - 1)}
            />
          )}
          {turner("next", texts.nextPage, place.page + 1)}
          {pages > 2 && turner("last", texts.lastPage, pages - 1)}
        </div>
      )}
    </>
  );
}
