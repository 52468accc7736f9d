import { useState } from "react";
import Select from "react-select";
import AsyncSelect from "react-select/async";
import { DEPOTS, LANGUAGES, labelled, later, REGIONS } from "./kit.js";
import { Form, offerComponents } from "./react-kit.jsx";

const Field = ({ label, as: List = Select, ...given }) => (
  <div>
    <label htmlFor={label}>{label}</label>
    <List inputId={label} name={label.toLowerCase()} {...given} />
  </div>
);
const search = (text) => later(labelled(DEPOTS.filter((name) => name.includes(text))));

function Regions() {
  const [country, setCountry] = useState();
  return (
    <Form>
      <Field label="Country" options={labelled(Object.keys(REGIONS))} onChange={setCountry} />
      <Field key={country?.value} label="Region" options={labelled(REGIONS[country?.value] ?? [])} />
    </Form>
  );
}

offerComponents({
  select: () => (
    <Form>
      <Field label="Language" options={labelled(LANGUAGES)} />
    </Form>
  ),
  multiple: () => (
    <Form>
      <Field label="Languages" isMulti options={labelled(LANGUAGES)} defaultValue={labelled(["Python"])} />
    </Form>
  ),
  search: () => (
    <Form>
      <Field label="Depot" as={AsyncSelect} loadOptions={search} />
    </Form>
  ),
  regions: Regions,
});
