"""Photos as people save them.

`listing` finds the files, `album` reads them, `sorting` gives each its class, and `rows` makes
them `PictureData`.
"""
