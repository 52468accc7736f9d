// Imports that esbuild resolves and that have no types of their own.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "pyodide/pyodide.asm.mjs" {
  const createPyodideModule: NonNullable<import("pyodide").PyodideConfig["createPyodideModule"]>;
  export default createPyodideModule;
}

// The build sets these in the entry scripts, so that they leave out what a project does not use.
declare const HAS_BUILT_IN: boolean;
declare const HAS_PYTHON: boolean;
declare const HAS_DEVICE: boolean;
declare const HAS_FILES: boolean;
declare const HAS_SEARCH: boolean;
