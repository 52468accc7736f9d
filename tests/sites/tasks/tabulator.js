import { TabulatorFull } from "tabulator-tables";
import { form, offer, post } from "./kit.js";

function grid(root) {
  const find = form(root, '<div id="grid" style="width: 500px"></div>');
  const table = new TabulatorFull(find("#grid"), {
    data: ["Pump", "Valve", "Gasket"].map((item, id) => ({ id, item, stock: 10 * id + 11 })),
    rowHeader: { formatter: "rowSelection", titleFormatter: "rowSelection", headerSort: false },
    columns: [
      { title: "Item", field: "item", headerFilter: "input", width: 200 },
      { title: "Stock", field: "stock", editor: "number", width: 200 },
    ],
  });
  find("form").onsubmit = (event) => {
    event.preventDefault();
    const selected = table.getSelectedData().map((row) => row.item);
    post({ selected, stock: table.getData("active").map((row) => row.stock) });
  };
  return new Promise((resolve) => table.on("tableBuilt", () => resolve(() => table.destroy())));
}

offer({ grid });
