"""Tables with sentences: their words are counted, or read one by one."""
