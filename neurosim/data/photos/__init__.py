"""Photos as people save them: found in `listing`, read in `album`, and made a table in `rows`."""
