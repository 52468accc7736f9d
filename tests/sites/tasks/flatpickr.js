import flatpickr from "flatpickr";
import { form, offer } from "./kit.js";

const picker = (settings) => (root) => {
  const find = form(
    root,
    `<p><label>Birthday <input name="birthday"></label><p><label>Town <input name="town"></label>`,
  );
  return flatpickr(find("input"), { dateFormat: "d/m/Y", ...settings }).destroy;
};

offer({ typed: picker({ allowInput: true }), calendar: picker({ defaultDate: "01/03/1990" }) });
