import { Modal } from "bootstrap";
import { form, later, offer, options, post, postForm, REGIONS } from "./kit.js";

const check = (name, label, more = "") => `<div class="form-check">
  <input class="form-check-input" type="checkbox" id="${name}" name="${name}" ${more}>
  <label class="form-check-label" for="${name}">${label}</label></div>`;
const town = (legend) => `<fieldset><legend>${legend}</legend>
  <div class="form-floating"><input class="form-control" id="${legend}" name="${legend}"
  value="York" placeholder="Town"><label for="${legend}">Town</label></div></fieldset>`;

offer({
  consent(root) {
    const boxes = ["Analytics", "Advertisers"].map((name) => check(name, name)).join("");
    const find = form(root, check("all", "Select all") + boxes);
    find("#all").onchange = ({ target }) => {
      for (const box of root.querySelectorAll("input")) box.checked = target.checked;
    };
  },
  towns: (root) => void form(root, town("Billing") + town("Delivery")),
  regions(root) {
    const find = form(
      root,
      `<label for="country">Country</label><select class="form-select" id="country" name="country">
      ${options(["", ...Object.keys(REGIONS)])}</select><label for="region">Region</label>
      <select class="form-select" id="region" name="region" disabled></select>`,
    );
    find("#country").onchange = async ({ target }) => {
      find("#region").innerHTML = options(await later(REGIONS[target.value]));
      find("#region").disabled = false;
    };
  },
  range: (root) =>
    void form(
      root,
      `<label for="volume">Volume</label>
      <input type="range" class="form-range" id="volume" name="volume" step="10" value="0">`,
    ),
  cards(root) {
    const card = (name) => `<div class="card"><div class="card-body"><div class="card-title">${name}
      </div><div><span>£20</span> <button class="btn btn-primary" value="${name}">Buy</button></div>
      </div></div>`;
    root.innerHTML = card("Kettle") + card("Toaster");
    root.onclick = ({ target }) => target.value && post({ bought: target.value });
  },
  menu(root) {
    root.innerHTML = `<div class="dropdown"><button class="btn" data-bs-toggle="dropdown">Actions
      </button><ul class="dropdown-menu"><li><button class="dropdown-item">Copy</button>
      <li><button class="dropdown-item">Archive</button></ul></div>`;
    root.querySelector("ul").onclick = ({ target }) => post({ action: target.textContent });
  },
  modal(root) {
    root.innerHTML = `<button class="btn" data-bs-toggle="modal" data-bs-target=".modal">Rename
      </button><div class="modal" tabindex="-1" aria-labelledby="title"><div class="modal-dialog">
      <form class="modal-content p-3"><h5 id="title">Rename the file</h5>
      <label>New name <input class="form-control" name="name" value="draft"></label>
      <button class="btn btn-primary">Save</button></form></div></div>`;
    root.querySelector("form").onsubmit = postForm;
    return () => Modal.getInstance(root.lastChild)?.hide();
  },
});
