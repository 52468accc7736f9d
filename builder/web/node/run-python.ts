// Runs one Python script in Pyodide under Node, for the build steps that need the real target.
// Usage: run-python.ts SCRIPT WORK_FOLDER [STANDARD_LIBRARY_ZIP], from the toolchain's folder.

import { loadPyodide } from "pyodide";
import lock from "pyodide/pyodide-lock.json" with { type: "json" };

declare const process: {
  argv: string[];
  cwd(): string;
  env: Record<string, string>;
  pid: number;
  kill(pid: number, signal: string): void;
  getBuiltinModule(name: "child_process"): {
    spawnSync(
      program: string,
      args: string[],
      options: object,
    ): { stdout?: string; stderr?: string; error?: Error };
  };
  getBuiltinModule(name: "fs"): {
    readFileSync(path: string, encoding: string): string;
    writeSync(descriptor: number, text: string): void;
  };
};

const fs = process.getBuiltinModule("fs");

/** Runs a program of this machine with one more argument, and gives what it printed. */
function run(job: string, argument: string): string {
  const { command, cwd, env } = JSON.parse(job);
  const [program, ...args] = command;
  const options = { cwd, env: { ...process.env, ...env }, encoding: "utf8" };
  const { spawnSync } = process.getBuiltinModule("child_process");
  const { stdout, stderr, error } = spawnSync(program, [...args, argument], options);
  return [stdout, stderr, error].join("\n");
}

const [script = "", work = "", library] = process.argv.slice(2);
const python = await loadPyodide({
  stdLibURL: library || undefined,
  // Without Pyodide's own packages, micropip takes everything from the index.
  lockFileContents: JSON.stringify({ info: lock.info, packages: {} }),
  env: {
    // These two keep times and set order out of the bytecode.
    SOURCE_DATE_EPOCH: "1000000000",
    PYTHONHASHSEED: "0",
    // Columns only place the carets of a traceback, and are a large part of what visitors download.
    PYTHONNODEBUGRANGES: "1",
    PYTHONDONTWRITEBYTECODE: "1",
  },
});
python.registerJsModule("node_host", { run });
python.mountNodeFS("/job", work);
python.mountNodeFS("/toolchain", `${process.cwd()}/python`);
try {
  const source = fs.readFileSync(script, "utf8");
  await python.runPythonAsync(`${source}
import json, pathlib
result = await main(json.loads(pathlib.Path("/job/job.json").read_text()))
pathlib.Path("/job/result.json").write_text(json.dumps(result))`);
} catch (cause) {
  fs.writeSync(2, `${cause}\n`);
}
// A tool file may have left a timer running, and process.exit can deadlock with a compiler thread
// that waits for a garbage collection. So it is result.json, not the exit code, that tells success.
process.kill(process.pid, "SIGKILL");
