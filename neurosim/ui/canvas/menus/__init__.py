"""The canvas's menus, which edit a layer, a unit or a weight."""
