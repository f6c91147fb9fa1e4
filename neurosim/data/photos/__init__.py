"""Photos as people save them.

`listing` finds the files, `decoding` reads one, `album` reads them all, `sorting` gives each its
class, and `rows` makes them `PictureData`.
"""
