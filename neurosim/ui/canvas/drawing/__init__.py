"""Painting a network. A new drawing object is made for each frame.

Four classes paint a whole picture: `NeuronDrawing`, `NetworkDrawing`, `UnrolledDrawing` and
`FoldedDrawing`. The others are their base classes, and each of those adds the methods for one part.
"""
