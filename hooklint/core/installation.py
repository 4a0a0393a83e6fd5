"""Where hooklint's own files lie. The bundle is inside an installed package, and beside it in a checkout."""

import os

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_SHIPPED = os.path.join(PACKAGE_FOLDER, "schemas")
BUNDLE_FOLDER = _SHIPPED if os.path.isdir(_SHIPPED) else os.path.join(os.path.dirname(PACKAGE_FOLDER), "schemas")
