// A MUI page with what floats over a page: a fixed bar, a dialog and a menu.

import * as Mui from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Shop() {
  const [editing, setEditing] = useState(false);
  const [menuButton, setMenuButton] = useState(null);
  return (
    <>
      <Mui.CssBaseline />
      <Mui.AppBar position="fixed">
        <Mui.Toolbar>Shop</Mui.Toolbar>
      </Mui.AppBar>
      <Mui.Toolbar />
      <Mui.Button onClick={() => setEditing(true)}>Open dialog</Mui.Button>
      <Mui.Button onClick={(event) => setMenuButton(event.currentTarget)}>Open menu</Mui.Button>
      <Mui.Dialog open={editing} onClose={() => setEditing(false)} fullWidth maxWidth="md">
        <Mui.DialogContent>In the dialog</Mui.DialogContent>
        <Mui.DialogActions>
          <Mui.Button onClick={() => setEditing(false)}>Done</Mui.Button>
        </Mui.DialogActions>
      </Mui.Dialog>
      <Mui.Menu anchorEl={menuButton} open={Boolean(menuButton)} onClose={() => setMenuButton(null)}>
        <Mui.MenuItem onClick={() => setMenuButton(null)}>Archive</Mui.MenuItem>
      </Mui.Menu>
    </>
  );
}

createRoot(document.getElementById("app")).render(<Shop />);
