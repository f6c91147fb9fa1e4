"""All that exists only so that lessons and homework of earlier releases are marked as they were.

`project/migrations` converts a file when it is opened. What is here cannot be done then, because
it needs a student's run, the shipped lessons or the rules of marking. So `lessons` and `homework`
call it when they meet such a file, and it imports neither of them.
"""
