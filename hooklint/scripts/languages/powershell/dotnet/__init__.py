"""Models of the parts of .NET that hooks use."""

from hooklint.scripts.languages.powershell.dotnet import console, files, text  # noqa: F401 (the models)
