"""The panel, and the work behind it. Only panel.py, order.py and login.py touch Blender, and on its own thread."""
