"""The gate that stands before every edit, from the command line or an editor.

Rules only propose. The gate makes their edits in a draft of the project, in memory, analyses that, and compares:

    draft.py      the project with edits laid over it
    places.py     ranges of files, followed through edits
    harms.py      what is worse in one draft than in the one before
    refusals.py   what hooks and permission rules refuse
    sameness.py   whether a hook does the same, which a safe fix must show
    conduct.py    what a hook does, as data to compare
    own_path.py   whether a script could tell how its path is spelled
    keeper.py     tries many fixes at once, and finds those to hold back
"""
