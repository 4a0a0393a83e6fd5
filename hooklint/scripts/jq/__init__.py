"""The front end for jq."""
