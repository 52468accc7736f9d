import IMask from "imask";
import { form, offer } from "./kit.js";

const masked = (label, settings) => (root) => {
  const find = form(root, `<label>${label} <input name="${label.toLowerCase()}"></label>`);
  IMask(find("input"), settings);
};

offer({
  amount: masked("Amount", { mask: Number, radix: ",", thousandsSeparator: ".", mapToRadix: [] }),
  phone: masked("Phone", { mask: "(000) 000-0000" }),
});
