// DuckDB-Wasm, started when a file is chosen, as our sandbox is. It loads the table and queries it.

import { AsyncDuckDB, DuckDBDataProtocol, VoidLogger } from "@duckdb/duckdb-wasm";
import { timed } from "../pages/kit.js";

export async function total(sql) {
  const [file] = document.querySelector("input").files;
  let rows;
  const ms = await timed(async () => {
    const database = new AsyncDuckDB(
      new VoidLogger(),
      new Worker("/duckdb/duckdb-browser-eh.worker.js"),
    );
    await database.instantiate(`${location.origin}/duckdb/duckdb-eh.wasm`);
    await database.registerFileHandle(file.name, file, DuckDBDataProtocol.BROWSER_FILEREADER, true);
    const connection = await database.connect();
    // It would otherwise fetch an extension from its makers' site.
    await connection.query("set autoinstall_known_extensions = false");
    await connection.query("set autoload_known_extensions = false");
    await connection.query(`create table orders as from read_csv('${file.name}')`);
    const result = await connection.query(sql);
    rows = result.toArray().map((row) => Object.values(row.toJSON()));
  });
  return { ms, rows };
}
