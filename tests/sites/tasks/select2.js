import $ from "jquery";
import install from "select2";
import { DEPOTS, form, LANGUAGES, later, offer, options } from "./kit.js";

install(window, $);

const list = (label, inside, settings, more = "") => (root) => {
  const name = label.toLowerCase();
  const find = form(
    root,
    `<label for="${name}">${label}</label> <select id="${name}" name="${name}" ${more}>${inside}</select>`,
  );
  const select = $(find("select")).select2({ width: 300, ...settings });
  return () => select.select2("destroy");
};
const transport = ({ data }, answer) => {
  const found = DEPOTS.filter((name) => name.includes(data.term));
  later({ results: found.map((text) => ({ id: text, text })) }).then(answer);
};

offer({
  select: list("Language", options(LANGUAGES)),
  multiple: list("Languages", options(LANGUAGES, "Python"), {}, "multiple"),
  search: list("Depot", "", { minimumInputLength: 2, ajax: { transport } }),
});
