"""The picture of the network, on which it is also edited.

`view.py` is the pane, which holds the widget of `canvas.py`. `layout/` works out where everything
stands, `drawing/` paints it, and `styles.py` chooses the layout and the drawing for a network.
"""
