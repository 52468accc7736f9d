// MUI's parts that show and hide things. Each keeps its content in the DOM while it is closed.

import * as Mui from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Parts() {
  const [open, setOpen] = useState("");
  const [tab, setTab] = useState(0);
  const close = () => setOpen("");
  return (
    <>
      <Mui.AppBar position="static">Shop</Mui.AppBar>
      {["drawer", "dialog", "panel"].map((name) => (
        <Mui.Button key={name} variant="contained" onClick={() => setOpen(name)}>
          Open {name}
        </Mui.Button>
      ))}
      <Mui.Accordion>
        <Mui.AccordionSummary>Delivery</Mui.AccordionSummary>
        <Mui.AccordionDetails>In the accordion</Mui.AccordionDetails>
      </Mui.Accordion>
      <Mui.Tabs value={tab} onChange={(_, at) => setTab(at)} variant="scrollable" sx={{ width: 300 }}>
        {["One", "Two", "Three", "Four", "Five", "Six"].map((name) => (
          <Mui.Tab key={name} label={name} />
        ))}
      </Mui.Tabs>
      <p hidden={tab !== 1}>In the tab</p>
      <Mui.FormControlLabel control={<Mui.Checkbox defaultChecked />} label="Gift" />
      <Mui.FormControlLabel control={<Mui.Switch />} label="Dark" />
      <Mui.FormControlLabel control={<Mui.Radio />} label="Post" />
      <Mui.Slider aria-label="Volume" defaultValue={30} sx={{ width: 200 }} />
      <Mui.TextField label="City" defaultValue="Lyon" />
      <Mui.TextField label="Size" select defaultValue="M">
        <Mui.MenuItem value="M">Medium</Mui.MenuItem>
        <Mui.MenuItem value="L">Large</Mui.MenuItem>
      </Mui.TextField>
      <Mui.Zoom in={false}>
        <p>In the zoom</p>
      </Mui.Zoom>
      <Mui.Drawer open={open === "drawer"} onClose={close} anchor="right" keepMounted>
        In the drawer
      </Mui.Drawer>
      <Mui.Drawer open={open === "panel"} anchor="right" variant="persistent">
        In the panel
      </Mui.Drawer>
      <Mui.Dialog open={open === "dialog"} onClose={close} keepMounted>
        <Mui.DialogContent>In the dialog</Mui.DialogContent>
      </Mui.Dialog>
    </>
  );
}

createRoot(document.getElementById("app")).render(<Parts />);
