"""The largest body that a web server takes. It refuses a larger one before Django sees it."""

import json

from readscale.failures import TOO_LARGE
from scoring import limits

# A form wraps its file in some more bytes, and a file just past the limit is best refused by its own page.
BODY_BYTES = limits.UPLOAD_BYTES + limits.UPLOAD_BYTES // 10
TOO_LARGE_ANSWER = (
    "413 Request Entity Too Large",
    [("Content-Type", "application/json")],
    json.dumps({"detail": TOO_LARGE}).encode(),
)
