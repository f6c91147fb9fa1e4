"""What a project file holds, as immutable records. `document.py` has the project itself."""
