import Autocomplete from "@mui/material/Autocomplete";
import Button from "@mui/material/Button";
import Dialog from "@mui/material/Dialog";
import DialogTitle from "@mui/material/DialogTitle";
import FormControlLabel from "@mui/material/FormControlLabel";
import MenuItem from "@mui/material/MenuItem";
import Slider from "@mui/material/Slider";
import Switch from "@mui/material/Switch";
import TextField from "@mui/material/TextField";
import { useState } from "react";
import { DEPOTS, LANGUAGES } from "./kit.js";
import { Form, offerComponents } from "./react-kit.jsx";

const items = LANGUAGES.map((name) => (
  <MenuItem key={name} value={name}>
    {name}
  </MenuItem>
));

function Tags() {
  const [tags, setTags] = useState(["Python"]);
  return (
    <Form>
      <Autocomplete
        multiple
        options={LANGUAGES}
        value={tags}
        onChange={(_, chosen) => setTags(chosen)}
        renderInput={(given) => <TextField {...given} label="Languages" />}
      />
      <input type="hidden" name="languages" value={tags} />
    </Form>
  );
}

function Renaming() {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>Rename</Button>
      <Dialog open={open} onClose={() => setOpen(false)}>
        <DialogTitle>Rename the file</DialogTitle>
        <Form>
          <TextField label="New name" name="name" defaultValue="draft" />
        </Form>
      </Dialog>
    </>
  );
}

offerComponents({
  select: () => (
    <Form>
      <TextField select label="Language" name="language" defaultValue="Go">
        {items}
      </TextField>
    </Form>
  ),
  multiple: () => (
    <Form>
      <TextField
        select
        label="Languages"
        name="languages"
        defaultValue={["Python"]}
        slotProps={{ select: { multiple: true } }}
      >
        {items}
      </TextField>
    </Form>
  ),
  autocomplete: () => (
    <Form>
      <Autocomplete
        options={DEPOTS}
        renderInput={(given) => <TextField {...given} label="Depot" name="depot" />}
      />
    </Form>
  ),
  tags: Tags,
  settings: () => (
    <Form>
      <FormControlLabel control={<Switch name="dark" />} label="Dark" />
      <Slider aria-label="Volume" name="volume" defaultValue={10} step={10} />
    </Form>
  ),
  modal: Renaming,
});
