"""Models of the cmdlets that hooks use."""

from hooklint.scripts.languages.powershell.cmdlets import files, objects, session, writing  # noqa: F401 (the models)
from hooklint.scripts.languages.powershell.cmdlets.table import cmdlet_named, run_cmdlet

__all__ = ["cmdlet_named", "run_cmdlet"]
