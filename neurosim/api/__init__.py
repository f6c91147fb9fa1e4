"""The Python interface, of which the commands are thin callers. It needs no Qt."""
