"""The larger commands of the session, which views call with the session as first argument."""
