// Line icons on a 24 by 24 grid.

const PATHS = {
  add: "M12 5v14M5 12h14",
  chat: "M7 4h10a4 4 0 014 4v5a4 4 0 01-4 4h-5l-5 4v-4a4 4 0 01-4-4V8a4 4 0 014-4zM8 9h8M8 12.5h5",
  close: "M6 6l12 12M18 6L6 18",
  history: "M4 6h16M4 12h16M4 18h10",
  image: "M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9h.01",
};

export const Glyph = ({ path }: { path: string }) => (
  <svg viewBox="0 0 24 24" aria-hidden="true">
    <path d={path} />
  </svg>
);

export const Icon = ({ name }: { name: keyof typeof PATHS }) => <Glyph path={PATHS[name]} />;
